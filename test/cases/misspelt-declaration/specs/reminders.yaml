capability: reminders
owns:
  members: { record: { name: string } }
reactions:
  CopyLent: { needs: { loanId: string } }
tasks:
  Remind:
    input: { membrId: string }
    reads:
      member: { from: members, key: input.memberId }
