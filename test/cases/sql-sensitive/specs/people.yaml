capability: people
owns:
  users:
    record:
      name: string
      city: string
      email: sensitive email
      address: { street: sensitive string, town: string }
queries:
  Search:
    access: public
    input: { text: string, ids: [string], count: int }
    output: int
    allow: [ATLAS133]
    reads:
      direct:
        sql: |
          select email from users
        tables: { users }
        row: { email: email }
        limit: 10
      computed:
        sql: |
          with domains as (select split_part(email, '@', 2) as domain from users)
          select domain from domains
        tables: { users }
        row: { domain: string }
        limit: 10
      wholeRow:
        sql: |
          select to_jsonb(u) as person from users u
        tables: { users }
        row: { person: json }
        limit: 10
      nested:
        sql: |
          select address from users
        tables: { users }
        row: { address: { street: string, town: string } }
        limit: 10
      fine:
        sql: |
          select email, address, address ->> 'town' as town, count(email) over () as total
          from users where email like 'a%' order by email
        tables: { users }
        row: { email: sensitive email, address: { street: sensitive string }, town: string, total: int }
        limit: 10
