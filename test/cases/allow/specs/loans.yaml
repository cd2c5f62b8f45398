capability: loans
commands:
  Lend:
    access: user
    allow: [ATLAS009, ATLAS017, cycles]
    examples: [{ name: lends, expect: { emits: [] } }]
