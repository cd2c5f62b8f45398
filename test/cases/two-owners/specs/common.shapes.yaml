shapes:
  Money: { amount: int }
actor: { id: string, tenant: string }
