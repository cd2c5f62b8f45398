capability: loans
commands:
  Lend:
    access: user
  examples:
    - { name: lends, expect: { emits: [] } }
  queries:
    Count: { access: user, output: int }
