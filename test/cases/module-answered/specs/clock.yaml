capability: clock
queries:
  Now: { access: public, output: instant, answer: now }
