# yaml-language-server: $schema=../generated/spec.schema.json
fixtures:
  - &ada { id: ada, roles: [] }
  - &bob { id: bob, roles: [] }
  - &grace { id: grace, roles: [admin] }
  - &add-kitchen { dispatch: AddCategory, actor: *grace, input: { categoryId: kitchen, name: Kitchen } }
  - &add-mug { dispatch: AddProduct, actor: *grace, input: { sku: mug, name: Mug, categoryId: kitchen, price: 900 } }
  - &three-mugs { dispatch: ReceiveStock, actor: *grace, input: { sku: mug, quantity: 3 } }
  - &register-ada { dispatch: RegisterCustomer, actor: *ada, input: { name: Ada, email: ada@example.com } }
  - &order-two { dispatch: PlaceOrder, actor: *ada, input: { orderId: o1, lines: [{ sku: mug, quantity: 2 }] } }
  - &pay { dispatch: PayOrder, actor: *ada, input: { orderId: o1, cardToken: tok_visa } }
  - &charge { orderId: o1, chargeNumber: 1 }
  - &charged { task: ChargeCard, send: [{ type: RecordCharge, <<: *charge }] }
  - &refunded { task: RefundCharge, send: [{ type: RecordRefund, <<: *charge }] }

scenarios:
  - name: an order is reserved, paid for and receipted
    steps:
      - *add-kitchen
      - *add-mug
      - *three-mugs
      - *register-ada
      - { <<: *order-two, expect: { result: { total: 1800 } } }
      - { record: stock/mug, expect: { available: 1 } }
      - *pay
      - { task: ChargeCard, retry: true }
      - { <<: *charged, expect: { state: { payment: { amount: 1800, cardToken: tok_visa } } } }
      - { task: SendReceipt, expect: { input: { total: 1800 } }, send: [{ type: RecordReceipt, orderId: o1 }] }
      - { advance: 1h }
      - { query: MyOrders, actor: *ada, expect: { result: { items: [{ orderId: o1, status: paid }] } } }
      - { record: receipts/o1, expect: { status: sent } }

  - name: the sales report counts an order from its payment until it is cancelled
    now: 2026-03-01T09:00:00Z
    steps:
      - *add-kitchen
      - *add-mug
      - *three-mugs
      - *register-ada
      - *order-two
      - &no-sales
        query: SalesReport
        actor: *grace
        input: { from: 2026-03-01T00:00:00Z, until: 2026-04-01T00:00:00Z }
        expect: { result: { products: [] } }
      - *pay
      - *charged
      - { <<: *no-sales, expect: { result: { products: [{ name: Mug, orders: 1, units: 2, revenue: 1800 }] } } }
      - { dispatch: CancelOrder, actor: *ada, input: { orderId: o1 } }
      - *no-sales

  - name: an unpaid order expires at its extended time, and its stock comes back
    now: 2026-03-01T09:00:00Z
    steps:
      - *add-kitchen
      - *add-mug
      - *three-mugs
      - *register-ada
      - *order-two
      - { dispatch: ExtendOrder, actor: *ada, input: { orderId: o1 }, save: extended }
      - { advance: 59m }
      - { record: orders/o1, expect: { status: reserved, expiresAt: { $saved: extended.expiresAt } } }
      - { advance: 1m }
      - { record: orders/o1, expect: { status: expired } }
      - { record: reservations/o1, expect: null }
      - { record: stock/mug, expect: { available: 3 } }

  - name: of two orders for the last mugs, the policy cancels the second
    steps:
      - *add-kitchen
      - *add-mug
      - *three-mugs
      - *register-ada
      - { dispatch: RegisterCustomer, actor: *bob, input: { name: Bob, email: bob@example.com } }
      - { hold: stock } # so that both pass the pre-check
      - *order-two
      - { dispatch: PlaceOrder, actor: *bob, input: { orderId: o2, lines: [{ sku: mug, quantity: 2 }] } }
      - { deliver: stock }
      - { record: orders/o1, expect: { status: reserved } }
      - { record: orders/o2, expect: { status: placed } }
      - { release: stock }
      - { record: orders/o2, expect: { status: cancelled, cancelReason: out of stock } }

  - name: a charge that lands after the order has expired is refunded
    steps:
      - *add-kitchen
      - *add-mug
      - *three-mugs
      - *register-ada
      - *order-two
      - *pay
      - { advance: 30m }
      - *charged
      - *refunded
      - { record: orders/o1, expect: { status: expired } }
      - { record: payments/o1, expect: { status: refunded } }

  - name: a timer that fires between a payment and its reaction leads to a refund
    steps:
      - *add-kitchen
      - *add-mug
      - *three-mugs
      - *register-ada
      - *order-two
      - *pay
      - { hold: orders }
      - { advance: 30m }
      - *charged
      - { record: payments/o1, expect: { status: taken } }
      - { release: orders }
      - *refunded
      - { record: orders/o1, expect: { status: expired } }
      - { record: payments/o1, expect: { status: refunded } }

  - name: a refund that fails for good waits for an admin
    steps:
      - *add-kitchen
      - *add-mug
      - *three-mugs
      - *register-ada
      - *order-two
      - *pay
      - *charged
      - { dispatch: CancelOrder, actor: *bob, input: { orderId: o1 }, expect: { rejects: order-not-found } }
      - { dispatch: CancelOrder, actor: *ada, input: { orderId: o1 } }
      - { task: RefundCharge, fail: true }
      - { record: payments/o1, expect: { status: refund-stuck } }
      - { query: StuckRefunds, actor: *grace, expect: { result: { items: [{ orderId: o1, amount: 1800 }] } } }
      - { dispatch: RetryRefund, actor: *grace, input: { orderId: o1 } }
      - *refunded
      - { record: payments/o1, expect: { status: refunded } }

  - name: a day after payment only an admin can cancel
    steps:
      - *add-kitchen
      - *add-mug
      - *three-mugs
      - *register-ada
      - *order-two
      - *pay
      - *charged
      - { advance: 1d }
      - { dispatch: CancelOrder, actor: *ada, input: { orderId: o1 }, expect: { rejects: too-late-to-cancel } }
      - { dispatch: CancelOrder, actor: *grace, input: { orderId: o1, reason: returned } }

  - name: a charge that never reached the provider is voided, and the order can be paid again
    steps:
      - *add-kitchen
      - *add-mug
      - *three-mugs
      - *register-ada
      - *order-two
      - *pay
      - { task: ChargeCard, fail: true }
      - { task: RefundCharge, send: [{ type: RecordVoid, <<: *charge }] }
      - { query: GetPayment, actor: *ada, input: { orderId: o1 }, expect: { result: { status: voided } } }
      - *pay

  - name: an erased customer keeps their orders, and gets no more mail
    steps:
      - *add-kitchen
      - *add-mug
      - *three-mugs
      - *register-ada
      - *order-two
      - *pay
      - *charged
      - { dispatch: EraseCustomer, actor: *ada, input: { customerId: ada } }
      - { record: customers/ada, expect: null }
      - { task: SendReceipt, expect: { state: { customer: null } }, fail: true }
      - { record: orders/o1, expect: { status: paid } }

  - name: products follow their category through two merges that overlap
    steps:
      - *add-kitchen
      - *add-mug
      - { dispatch: AddCategory, actor: *grace, input: { categoryId: dining, name: Dining } }
      - { dispatch: AddCategory, actor: *grace, input: { categoryId: home, name: Home } }
      - { hold: catalogue }
      - { dispatch: MergeCategories, actor: *grace, input: { from: kitchen, into: dining } }
      - { dispatch: MergeCategories, actor: *grace, input: { from: dining, into: home } }
      - { release: catalogue }
      - { query: ListProducts, actor: null, input: { categoryId: home }, expect: { result: { items: [{ sku: mug }] } } }
