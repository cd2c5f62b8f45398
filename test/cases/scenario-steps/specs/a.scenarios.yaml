scenarios:
  - name: no steps
    steps: []
  - name: malformed steps
    steps:
      - { dispatch: Flag, input: { loanId: l1 }, advance: 1d }
      - expect: { emits: [] }
      - { dispach: Flag, input: { loanId: l1 } }
      - { advance:8d }
      - advance 8d
      - { advance: 8 }
      - { advance: 2 weeks }
      - { advance: 1d, now: 2026-01-01T00:00:00Z }
      - { dispatch: Borrow, input: { loanId: l1, days: 1 }, rejects: loan-exists }
      - { task: Remind, send: [{ type: Flag, loanId: l1 }], fail: true }
      - { task: Remind, send: [Flag] }
      - { record: loans }
