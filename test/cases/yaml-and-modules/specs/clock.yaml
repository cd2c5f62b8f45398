capability: clock
queries:
  GetTime: { access: public, output: { ms: integer } }
