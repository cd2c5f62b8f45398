capability: loans
sends:
  SendRemindr: { loanId: string }
  Archive:
tasks:
  SendReminder:
    input: { loanId: string }
    onFailure: GiveUp
