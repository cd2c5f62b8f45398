capability: notes
owns:
  notes: { record: { text: string } }
queries:
  Forgets: &query
    access: user
    input: { id: string }
    output: {}
    reads:
      first: { from: notes, key: input.id }
      second: { from: notes, key: state.first.text }
      guarded: { from: notes, key: input.id, or: no-note }
      forgotten: { from: notes, key: actor.id }
  Unpacks: *query
  PassesState: *query
  PassesContext: *query
  Allowed: { <<: *query, allow: [ATLAS110] }
