capability: extra
emits:
  Lent: { id: string } }
