capability: returns
emits:
  CopyReturned: { loanId: string, at: instant }
