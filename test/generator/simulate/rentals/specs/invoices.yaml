capability: invoices
owns:
  invoices: { record: { rentalId: uuid, days: int, status: enum(new | filed | disputed) } }
emits:
  Invoiced: { invoiceId: uuid }
sends:
  File:
  RecordFiled:
commands:
  RecordFiled:
    access: internal
    input: { invoiceId: uuid, days: int, channel: enum(post | mail), reference: string }
    reads: &invoice { invoice: { from: invoices, key: input.invoiceId } }
    allow: [ATLAS009]
    examples:
      - name: files
        state: { invoice: &new { rentalId: &id 00000000-0000-4000-8000-000000000001, days: 2, status: new } }
        input: { invoiceId: *id, days: 2, channel: post, reference: r1 }
        expect: { emits: [] }
  Dispute:
    access: user
    input: { invoiceId: uuid }
    reads: *invoice
    rejects: [not-filed]
    allow: [ATLAS009]
    examples:
      - {
          name: disputes,
          state: { invoice: { <<: *new, status: filed } },
          input: { invoiceId: *id },
          expect: { emits: [] },
        }
reactions:
  Closed:
    needs: { rentalId: uuid, days: int }
    emits: [Invoiced]
    sends: [File]
tasks:
  File:
    input: { invoiceId: uuid }
    reads: *invoice
