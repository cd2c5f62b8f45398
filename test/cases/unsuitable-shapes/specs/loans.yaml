capability: loans
owns:
  loans: { record: { $type: { id: string }, $nullable: true } }
emits:
  Lent: string
  Returned: { id: string }
views:
  shelf:
    row: { id?: string }
    key: id
    on:
      Returned: { needs: { id: string }, key: fact.id }
