capability: members
owns:
  members:
    record: { name: string, email: sensitive email }
emits:
  Joined: { id: string }
views:
  roster:
    row: { id: string }
    key: id
    on:
      Joined: { needs: { id: string }, key: fact.id }
