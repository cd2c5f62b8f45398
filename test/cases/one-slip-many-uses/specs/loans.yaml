capability: loans
emits:
  Returned: { loanId: string }
sends:
  Remnid:
owns:
  loans:
    record: { staus: enum(open | returned) }
    indexes: [[status]]
reactions:
  Returned:
    needs: { laonId: string }
    reads:
      loan: { from: loans, key: fact.loanId }
    examples:
      - name: closes the loan
        state: { loan: { status: open } }
        fact: { loanId: l1 }
        expect: { records: { loans/l1: { status: returned } }, sends: [Remind] }
tasks:
  Remind: {}
