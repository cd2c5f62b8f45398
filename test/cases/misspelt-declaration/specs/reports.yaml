capability: reports
reactions:
  CopyLent: { needs: { loanId: string } }
