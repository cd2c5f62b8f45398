shapes:
  Money: { amount: int,, currency: string }
actor: { tenant: string }
