capability: team
owns:
  staff: { record: { roles: [enum(admin | member)], invitedBy: string } }
queries:
  Member:
    access: { roles: [admn, member] }
    input: { id: string }
    output: {}
    reads:
      member: { from: staff, key: input.id, or: not-found, owner: { field: invitedBy, unless: [auditor, admin] } }
