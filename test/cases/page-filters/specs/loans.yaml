capability: loans
owns:
  loans:
    record: { status: enum(open | returned), days: int, tags: [string], copy: { id: string } }
    indexes: [[tags], [copy.id]]
  copies:
    record: { shelf: string, floor: int }
    indexes: [shelf, floor]
queries:
  List:
    access: user
    input: { ids: [int], page: int }
    output: int
    reads:
      bare: { from: loans, where: { status: open }, limit: 9 }
      misspelt: { from: loans, where: { status: { const: opne } }, order: [-days], limit: 9 }
      typed: { from: loans, where: { days: actor.id }, after: input.page, limit: 9 }
      list: { from: loans, where: { days: input.ids }, limit: 9 }
      negated: { from: loans, where: { days: { ne: 1 } }, limit: 9 }
