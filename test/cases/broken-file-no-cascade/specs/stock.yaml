capability: stock
owns:
  levels:
    record: { onHand: int
emits:
  StockReserved: { orderId: string }
commands:
  Release:
    access: internal
