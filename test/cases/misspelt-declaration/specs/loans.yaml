capability: loans
emits:
  CopyLent: { laonId: string }
sends:
  Remind: { memberId: string }
commands:
  Borrow:
    access: user
    allow: [ATLAS009]
    examples:
      - name: lends
        expect: { facts: [{ type: CopyLent, loanId: l1 }], sends: [Remind] }
