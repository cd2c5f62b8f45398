capability: orders
owns:
  orders: { record: { customerId: string, total: int } }
emits:
  Placed: { id: string }
views:
  placed:
    row: { id: string }
    key: id
    on: { Placed: { needs: { id: string }, key: fact.id } }
queries:
  Misplaced:
    access: user
    input: { id: string }
    output: {}
    reads:
      page: { from: orders, limit: 1, or: none }
      row: { view: placed, key: input.id, absent: placed }
      loose: { from: orders, key: input.id, checked: false, or: none }
  Wrong:
    access: user
    input: { id: string }
    output: {}
    reads:
      both: { from: orders, key: input.id, or: none, absent: exists }
      lone: { from: orders, key: input.id, owner: customerId }
      misspelt: { from: orders, key: input.id, or: none, owner: custmerId }
      numeric: { from: orders, key: input.id, or: none, owner: { field: total, unless: admin } }
      hidden: { from: orders, key: input.id, shape: { total: int }, or: none, owner: customerId }
      flag: { from: orders, key: input.id, absent: true }
      taken: { from: orders, key: input.id, or: forbidden }
      gone: { from: orders, key: input.id, absent: exists }
      after: { from: orders, key: state.gone.customerId }
tasks:
  Ship:
    input: { id: string }
    reads:
      order: { from: orders, key: input.id, or: none }
