capability: notes
owns:
  notes: { record: { text: string }, indexes: [[text]] }
queries:
  Search:
    access: user
    input: { text: string }
    output: [string]
    reads:
      page: { from: notes, where: { text: { prefix: { fn: folded } } }, limit: 9 }
      spare: { from: notes, key: actor.id }
    answer: state.page.keys
