capability: unwritten
queries:
  Ping: { access: public, output: {} }
