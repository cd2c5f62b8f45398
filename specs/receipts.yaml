# yaml-language-server: $schema=../generated/spec.schema.json
capability: receipts
intent: Email a receipt for each paid order, without the address ever entering a message.

shapes:
  Receipt: { orderId: Id, customerId: string, total: Cents }

owns:
  receipts:
    intent: How each receipt ended, keyed by the order's id.
    record: { status: enum(sent | undeliverable), at: instant }

emits:
  ReceiptUndeliverable: { orderId: Id }

sends:
  SendReceipt:
  RecordReceipt:
  GiveUpReceipt:

fixtures:
  - &receipt { orderId: o1, customerId: ada, total: 1800 }

reactions:
  OrderPaid:
    needs: Receipt
    examples:
      - name: hands the receipt to the task
        fact: *receipt
        expect: { sent: [{ type: SendReceipt, <<: *receipt }] }

commands:
  RecordReceipt:
    access: internal
    input: { orderId: Id }
    allow: [ATLAS009] # it never rejects
    examples:
      - name: notes when the receipt went out
        now: 2026-03-01T09:05:00Z
        input: { orderId: o1 }
        expect: { records: { receipts/o1: { status: sent, at: 2026-03-01T09:05:00Z } } }

  GiveUpReceipt:
    intent: The order stands without its receipt.
    access: internal
    input: Receipt
    allow: [ATLAS009] # it never rejects
    examples:
      - name: notes that the receipt could not be sent
        input: *receipt
        expect: { records: { receipts/o1: { status: undeliverable } }, emits: [ReceiptUndeliverable] }

tasks:
  SendReceipt:
    input: Receipt
    reads:
      customer: { from: customers, key: input.customerId, shape: { email: sensitive email } }
    sends: [RecordReceipt]
    timeout: 10s
    onFailure: GiveUpReceipt
