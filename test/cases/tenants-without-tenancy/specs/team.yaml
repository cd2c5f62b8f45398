capability: team
scope: global
tenancy: { members: staff }
