capability: orders
owns:
  orders:
    record: { total: number, lines: [{ sku: string }] }
queries:
  Look:
    access: user
    input: { orderId: string, lines: [{ sku: string }], extra: json }
    output: int
    reads:
      typo: { from: orders, key: input.ordreId }
      rootless: { from: orders, key: orderId }
      fixed: { from: orders, key: settings }
      root: { from: orders, key: fact.orderId }
      starless: { from: orders, key: input.lines.sku }
      brackets: { from: orders, key: 'input.lines[*].sku' }
      free: { from: orders, key: input.extra.id }
      tenant: { from: orders, key: actor.tenant }
      early: { from: orders, key: state.late.lines.*.sku }
      itself: { from: orders, key: state.itself.total }
      late: { from: orders, key: input.orderId }
      unread: { from: orders, key: state.lat.total }
      follower: { from: orders, key: state.typo.anything }
