scenarios:
  - name: unknown names
    steps:
      - { dispatch: Borow, input: { loanId: l1, days: 7 }, save: loan }
      - { dispatch: Borow, input: { loanId: { $saved: loan.anything }, days: 7 } }
      - { dispatch: Count }
      - { query: Remind }
      - { dispatch: CopyLent }
      - { record: loan/l1, expect: null }
      - { hold: lons }
      - { release: loans }
      - { hold: Flag }
