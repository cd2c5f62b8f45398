capability: orders
owns:
  orders: { record: {} }
emits:
  Paid: {}
commands:
  Pay:
    access: user
    examples:
      - { name: empty, expect: {} }
      - { name: both, expect: { rejects: taken, emits: [] } }
      - { name: params alone, expect: { params: { id: o1 } } }
      - { name: no output, expect: { result: { id: o1 } } }
      - { name: no key, expect: { writes: [orders] } }
      - { name: removal, expect: { records: { orders/o1: null } } }
      - { name: types alone, expect: { facts: [Paid] } }
      - { name: a row, expect: { row: null } }
