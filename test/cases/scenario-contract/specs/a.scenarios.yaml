scenarios:
  - name: beyond the contract
    steps:
      - { dispatch: Borrow, input: { loanId: l1, days: 7 }, expect: { rejects: loan-exist } }
      - { dispatch: Borrow, input: { loanId: l1, days: 99 }, expect: { rejects: invalid-input } }
      - { dispatch: Flag, input: { loanId: l1 }, expect: { emits: [CopyLent] } }
      - { dispatch: Flag, input: { loanId: l1 }, expect: { writes: [members/m1] } }
      - { task: Remind, send: [{ type: Remind, loanId: l1 }] }
