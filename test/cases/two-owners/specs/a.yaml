capability: a
owns:
  loans: { record: { id: string } }
  copies: { record: {}, renamedFrom: books }
emits:
  Lent: { id: string }
queries:
  Count: { access: user, output: int }
shapes:
  Money: int
