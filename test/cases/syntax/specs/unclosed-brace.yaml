capability: brace
emits:
  Lent: { id: string, copy: { id: string }
  Returned: { id: string }
