actor: { org: string }
tenancy: { actor: org }
