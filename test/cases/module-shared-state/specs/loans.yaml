capability: loans
owns:
  loans: { record: { days: int } }
commands:
  Borrow:
    access: user
    input: { loanId: string, days: int }
    examples:
      - { name: lends, input: { loanId: l1, days: 7 }, expect: { writes: [loans/l1] } }
      - { name: refuses a year, input: { loanId: l1, days: 365 }, expect: { rejects: too-long } }
