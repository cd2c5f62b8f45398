capability: greetings
queries:
  Greet: { access: public, output: { text: string } }
