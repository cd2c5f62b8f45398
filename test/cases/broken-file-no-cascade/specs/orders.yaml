capability: orders
sends:
  Release: { orderId: string }
reactions:
  StockReserved:
    needs: { orderId: string, total: Money }
    reads:
      level: { from: levels, key: actor.tenant, shape: { onHand: int } }
  NeverEmitted:
    needs: {}
