capability: b
commands:
  Lend:
    access: user
    allow: [ATLAS009]
    examples: [{ name: lends, expect: { emits: [] } }]
