# yaml-language-server: $schema=../generated/spec.schema.json
capability: cancel-unfulfillable
intent: Cancel an order whose stock could not be reserved. This is a policy, and owns no data.

sends:
  CancelOrder: { orderId: Id, reason: string(1..200) }

# The order may have closed before the command reaches it, and then there is nothing left to do.
onRejected:
  CancelOrder: ignore

reactions:
  ReservationFailed:
    needs: { orderId: Id }
    reads:
      order: { from: orders, key: fact.orderId, shape: { status: string } }
    examples:
      - name: cancels an order that still waits for its stock
        state: { order: { status: placed } }
        fact: { orderId: o1 }
        expect:
          sent: [{ type: CancelOrder, orderId: o1, reason: out of stock }]
      - name: leaves an order that its owner has cancelled meanwhile
        state: { order: { status: cancelled } }
        fact: { orderId: o1 }
        expect: { rejects: order-closed }
