capability: desk
owns:
  users: { record: { handle: string } }
emits:
  HandleTaken: { handle: string }
views:
  handles:
    row: { handle: string }
    key: handle
    on: { HandleTaken: { needs: { handle: string }, key: fact.handle } }
commands:
  Register:
    access: user
    input: { handle: string }
    allow: [ATLAS009]
    overwrites: [usres]
    reads:
      taken: { view: handles, key: input.handle }
      advice: { view: handles, key: input.handle, checked: false }
      hopeful: { view: handles, key: input.handle, checked: true }
      page: { view: handles, limit: 10 }
      users: { from: users, key: state.page.items.*.handle }
    examples: [{ name: registers, input: { handle: ada }, expect: { emits: [HandleTaken] } }]
reactions:
  HandleTaken:
    reads:
      fannedOut: { view: handles, limit: 10 }
      users: { from: users, key: state.fannedOut.items.*.handle }
      counted: { view: handles, limit: 10 }
