capability: a
commands:
  Lend: &command
    access: user
    allow: [ATLAS009]
    examples: [{ name: lends, expect: { emits: [] } }]
  Remind: *command
tasks:
  Remind: {}
