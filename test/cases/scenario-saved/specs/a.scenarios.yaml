scenarios:
  - name: saving
    steps:
      - { dispatch: Flag, input: { loanId: { $saved: loan.dueAt } }, save: flag }
      - { dispatch: Borrow, input: { loanId: l1, days: 7 }, save: loan }
      - { dispatch: Flag, input: { loanId: { $saved: loan.copies.0.id } } }
      - { dispatch: Flag, input: { loanId: { $saved: loan.dueAtt } } }
      - { dispatch: Flag, input: { loanId: { $saved: loan.copies.id } } }
      - { dispatch: Flag, input: { $saved: loan, loanId: l1 } }
      - { record: [loans, { $saved: laon.dueAt }] }
      - { dispatch: Borrow, input: { loanId: l2, days: 7 }, save: loan.dueAt }
