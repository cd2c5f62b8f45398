shapes:
  Money: { amount: int }
