capability: members
retired: [cards]

owns:
  members:
    record: { email: sensitive email, blocked: boolean, fines: { $type: int, $default: 0 } }

upgrades:
  members:
    - from: { email: sensitive email, status: enum(fine | blocked) }
      examples:
        - { name: a blocked member, value: { email: a@example.com, status: blocked }, expect: { blocked: true } }

emits:
  CopyReturned: { loanId: string }

sends:
  Return:

commands:
  Join:
    access: public
    input: { memberId: string, email: sensitive email }
    overwrites: [members]
    allow: [ATLAS009]
    examples:
      - { name: joins, input: { memberId: m1, email: a@example.com }, expect: { writes: [members/m1] } }
  Return:
    access: internal
    input: { loanId: string }
    allow: [ATLAS009]
    examples:
      - { name: returns, input: { loanId: l1 }, expect: { emits: [CopyReturned] } }

tasks:
  SendReminder:
    input: { loanId: string, memberId: string }
    reads:
      member: { from: members, key: input.memberId }
