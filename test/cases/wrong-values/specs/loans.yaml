capability: loans
sends: [Remind]
statuses: { taken: 200 }
retired: [Lend]
commands:
  Lend:
    access: admin
    rejects: taken
    examples:
      - { name: lends, expect: { sends: [Remind] } }
      - { name: refuses, expect: { rejects: [taken] } }
queries:
  Count: { access: authenticated, output: int, fresh: no }
  Total: { access: { roles: [] }, output: int }
tasks:
  Remind: { attempts: 0, timeout: 30 }
