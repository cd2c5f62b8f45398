capability: orders
fixtures:
  order: &order { status: opne, placedAt: 2026-03-01T09:00:00Z }
owns:
  orders:
    record: { status: enum(open | paid), placedAt: instant }
emits:
  Paid: { orderId: string, type: string }
commands:
  Pay:
    access: user
    input: { orderId: string, gift: boolean, lines: [{ sku: string, quantity: int(1..9) }] }
    output: { receipt: uuid }
    reads:
      order: { from: orders, key: input.orderId }
    examples:
      - name: values that do not fit
        actor: { id: c1 }
        now: 2026-03-01
        state: { order: *order }
        input: { ordrId: o1, gift: yes, lines: [{ sku: a, quantity: 10 }, { quantity: '2' }] }
        expect:
          facts: [{ $type: Paid, type: card, order: o1 }]
          records: { orders/o1: { state: paid } }
          result: { receipt: r1 }
      - name: the input is left out
        state: { order: *order }
        expect: { rejects: already-paid }
      - name: a bad input is the point
        input: { orderId: 1 }
        expect: { rejects: invalid-input }
reactions:
  Paid:
    needs: { orderId: string }
    examples:
      - name: may show more of the fact than it needs
        fact: { orderId: o1, type: card, tpye: card }
        expect: { emits: [] }
