capability: loans
owns:
  loans:
    record: { copyId: string, status: enum(open | overdue) }
emits:
  CopyLent: { loanId: string }
sends:
  Remind:
  Flag:
commands:
  Borrow:
    access: user
    input: { loanId: string, days: int(1..28) }
    output: { dueAt: instant, copies: [{ id: string }] }
    rejects: [loan-exists]
    allow: [ATLAS009]
    examples:
      - { name: lends, input: { loanId: l1, days: 7 }, expect: { emits: [CopyLent], sends: [Remind] } }
  Flag:
    access: internal
    input: { loanId: string }
    allow: [ATLAS009]
    examples:
      - { name: flags, input: { loanId: l1 }, expect: { writes: [loans/l1] } }
queries:
  Count: { access: public, input: {}, output: { count: int } }
tasks:
  Remind: { input: { loanId: string }, sends: [Flag] }
