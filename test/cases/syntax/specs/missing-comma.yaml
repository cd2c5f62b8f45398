capability: comma
emits:
  Lent: { id: string copy: string }
