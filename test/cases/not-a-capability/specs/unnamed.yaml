emits:
  Paid: { total: Money }
