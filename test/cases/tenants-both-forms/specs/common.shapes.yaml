tenancy: { members: staff, actor: orgId }
