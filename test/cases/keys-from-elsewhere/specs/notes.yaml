capability: notes
owns:
  notes: { record: { text: string }, fold: true }
commands:
  Tidy:
    access: internal
    every: { cron: '0 3 * * *' }
    missed: each
    onRejected: { Tidy: ignore }
    examples: [{ name: tidies, expect: { emits: [] } }]
  Save:
    access: user
    overwrites: true
    allow: [ATLAS009]
    examples: [{ name: saves, expect: { emits: [] }, writes: [notes/n1] }]
