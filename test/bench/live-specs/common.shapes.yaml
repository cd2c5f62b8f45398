actor: { firm: string }
tenancy: { actor: firm }
