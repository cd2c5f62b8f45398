capability: users
owns:
  users:
    record: { email: email, teamId: uuid, nick?: string }
    unique:
      - { fields: [email], fold: true, or: email-taken }
      - { fields: [teamId, nick], or: nick-taken }
  teams:
    record: { name: string, number: int, tags: [string] }
    unique:
      - name
      - { fields: [nmae], or: taken }
      - { fields: [tags], or: taken }
      - { fields: [], or: taken }
      - { fields: [number], fold: true, or: taken }
      - { fields: [name] }
      - { fields: [name, number], or: taken }
      - { fields: [number, name], or: taken }
