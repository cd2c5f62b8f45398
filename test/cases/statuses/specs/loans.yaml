capability: loans
statuses: { member-blokced: 403, gone: 410, conflict: 400 }
queries:
  Count: { access: user, output: int, rejects: [member-blocked] }
