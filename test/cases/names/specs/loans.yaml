capability: LoanDesk
shapes:
  line_item: { sku: string }
owns:
  open loans:
    record: { '': string, line: line_item }
emits:
  copy-lent: { id:string }
reactions:
  copy-lent:
    rejects: [LOAN_EXISTS]
    examples:
      - { name: refuses, expect: { rejects: notFound } }
