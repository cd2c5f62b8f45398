capability: loans
emits:
  Lent: { id: string, id: int }
  Returned: { note: string, note?: string }
emits:
  Lost: { id: string }
reactions:
  Lost: { needs: { id: string } }
