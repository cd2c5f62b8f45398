capability: loans
intent: Lend copies to members and flag the ones that come back late.

owns:
  loans:
    record:
      copyId: string
      memberId: string
      status: enum(open | overdue | returned)
      dueAt: instant
      gen: int

emits:
  CopyLent: { loanId: string, copyId: string, memberId: string, dueAt: instant }
  LoanOverdue: { loanId: string, memberId: string }

sends:                      # everything it sends or schedules, with the payload
  MarkOverdue:              # its own command needs no shape
  SendReminder: { loanId: string, memberId: string }

statuses: { member-blocked: 403 }   # HTTP status by rejection code; 422 otherwise

commands:
  Borrow:
    intent: A member takes a copy home.
    access: user
    input: { loanId: string(1..64), copyId: string, days: int(1..28) }
    output: { dueAt: instant }
    reads:
      existing: { from: loans, key: input.loanId }
      member: { from: members, key: actor.id, shape: { blocked: boolean } }
    rejects: [loan-exists]  # what no example shows; likewise emits, sends and schedules
    examples:
      - name: lends for the days asked
        actor: { id: m1, roles: [] }
        now: 2026-03-01T09:00:00Z
        state: { member: { blocked: false } }
        input: { loanId: l1, copyId: c1, days: 7 }
        expect:
          writes: [loans/l1]
          facts: [{ type: CopyLent, dueAt: 2026-03-08T09:00:00Z }]
          schedules: [MarkOverdue]
      - name: refuses a blocked member
        actor: { id: m1, roles: [] }
        state: { member: { blocked: true } }
        input: { loanId: l1, copyId: c1, days: 7 }
        expect: { rejects: member-blocked }
  MarkOverdue:
    access: internal
    input: { loanId: string, gen: int }
    reads:
      loan: { from: loans, key: input.loanId }
    examples:
      - name: flags a loan that is still out
        state: { loan: &open { copyId: c1, memberId: m1, status: open, dueAt: 2026-03-08T09:00:00Z, gen: 1 } }
        input: { loanId: l1, gen: 1 }
        expect: { emits: [LoanOverdue], sends: [SendReminder], records: { loans/l1: { status: overdue } } }
      - name: ignores the timer of a loan that was renewed
        state: { loan: { <<: *open, gen: 2 } }
        input: { loanId: l1, gen: 1 }
        expect: { rejects: timer-stale }

reactions:                  # a policy or saga is a capability that mostly has these
  CopyReturned:
    needs: { loanId: string }           # the fields of the fact that it relies on
    reads:
      loan: { from: loans, key: fact.loanId }
    rejects: [loan-not-found]
    examples:
      - name: closes the loan
        state: { loan: *open }
        fact: { loanId: l1 }
        expect: { records: { loans/l1: { status: returned } } }

views:
  loans:
    row: { loanId: string, memberId: string, dueAt: instant, late: boolean }
    key: loanId
    indexes: [[memberId, dueAt]]
    on:
      CopyLent: { needs: { loanId: string, memberId: string, dueAt: instant }, key: fact.loanId }
      LoanOverdue:
        needs: { loanId: string }
        key: fact.loanId
        examples:
          - name: marks the row late
            row: { loanId: l1, memberId: m1, dueAt: 2026-03-08T09:00:00Z, late: false }
            fact: { loanId: l1 }
            expect: { row: { late: true } }

queries:
  MyLoans:
    access: user
    input: { after?: string }
    output: { items: [{ loanId: string, late: boolean }], next: string | null }
    reads:
      page: { view: loans, where: { memberId: actor.id }, order: [dueAt asc], after: input.after, limit: 50 }
