capability: b
owns:
  loans: { record: { other: string } }
  books: { record: {} }
emits:
  Lent: { other: string }
reactions:
  Lent: { needs: { other: string } }
queries:
  Count: { access: user, output: int }
