actor: { orgId: int }
tenancy: { actor: orgId }
