tenancy: { actor: orgId }
