actor: { orgId: string }
tenancy: { actor: orgID }
