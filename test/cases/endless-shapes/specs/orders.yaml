capability: orders
emits:
  Invoiced: { invoice: Invoice, ping: Ping, tree: Tree }
