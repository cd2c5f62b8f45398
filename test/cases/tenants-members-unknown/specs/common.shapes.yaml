tenancy: { members: staf }
