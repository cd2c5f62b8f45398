capability: desk
emits: { Opened: { id: string } }
sends: { Charge: {} }
views:
  own: { row: { id: string }, key: id, on: { Opened: { needs: { id: string }, key: fact.id } } }
queries:
  Own: { access: user, output: {}, reads: { page: { view: own, limit: 9 } } }
