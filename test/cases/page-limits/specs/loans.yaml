capability: loans
owns:
  loans: { record: {} }
queries:
  List:
    access: user
    input: { any: int, maybe?: int(1..50), size: { $type: int(1..50), $default: 20 } }
    output: int
    reads:
      none: { from: loans, order: [] }
      large: { from: loans, limit: 1001 }
      unbounded: { from: loans, limit: input.any, offset: input.any }
      absent: { from: loans, limit: input.maybe }
      fine: { from: loans, limit: input.size, offset: input.maybe, count: true }
tasks:
  Export:
    input: { size: int(1..50) }
    reads:
      page: { from: loans, limit: input.size }
