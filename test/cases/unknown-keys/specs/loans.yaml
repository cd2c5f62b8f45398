capability: loans
description: Lends copies.
actor: { tenant: string }
owns:
  loans:
    record: { copyId: string }
  copies:
    title: string
    shelf: int
commands:
  Lend:
    acess: user
    input: { id: string }
    reads:
      loan: { form: loans, key: input.id }
    exmaples:
      - { name: lends, then says so, input: { id: l1 }, expect: { emit: [] } }
      - { name: refuses, input: { id: l1 }, expect: { rejects: taken } }
queries:
  Count:
    access: user
    output: { total: int }
    emits: [Counted]
    cache: true
