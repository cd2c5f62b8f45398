capability: blog
scope: global
queries:
  Search:
    access: public
    input: { text: string, ids: [string], count: int }
    output: int
    reads:
      names:
        sql: |
          select name from users
        tables: { users: { shape: { name: string } } }
        row: { name: string }
        limit: 10
