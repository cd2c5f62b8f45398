tenancy: { members: staff }
