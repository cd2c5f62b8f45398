scenarios:
  - name: values that do not fit
    now: 2026-03-01
    steps:
      - { dispatch: Borrow, actor: { id: m1 }, input: { loanId: 007, days: 7 } }
      - { dispatch: Borrow }
      - { query: Count, expect: { result: { count: many } } }
      - { record: loans/l1, expect: { status: late } }
      - { task: Remind, expect: { input: { loanID: l1 }, state: { loan: null } }, send: [{ type: Flag }] }
