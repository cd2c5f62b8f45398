capability: members
owns:
  members:
    record: { email: sensitive email, blocked: boolean }
tasks:
  SendReminder:
    input: { loanId: string, memberId: string }
    reads:
      member: { from: members, key: input.memberId }
    attempts: 8
    timeout: 30s
