capability: loans
commands:
  Untested:
    access: user
  OnlyRejects:
    access: user
    examples: [{ name: refuses, expect: { rejects: taken } }]
  OnlyAccepts:
    access: user
    examples: [{ name: accepts, expect: { emits: [] } }]
  Both:
    access: user
    examples:
      - { name: accepts, expect: { emits: [] } }
      - { name: needs a user, actor: null, expect: { rejects: unauthenticated } }
upgrades:
  Both:
    - from: { old: string }
