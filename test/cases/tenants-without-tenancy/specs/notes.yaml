capability: notes
queries:
  Ask: { access: guest, output: {} }
