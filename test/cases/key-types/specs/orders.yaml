capability: orders
owns:
  orders:
    record: { total: number }
queries:
  Look:
    access: user
    input: { total: number, lines: [{ sku: string }] }
    output: int
    reads:
      fraction: { from: orders, key: input.total }
      objects: { from: orders, key: input.lines }
      parts: { from: orders, key: { parts: [actor.id, input.lines.*.sku] } }
      one: { from: orders, key: { fn: slots } }
      many: { from: orders, key: { fn: slots, many: true } }
      both: { from: orders, key: { const: a, fn: slots } }
