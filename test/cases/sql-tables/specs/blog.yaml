capability: blog
owns:
  articles:
    record:
      title: string
      authorId: string
      status: enum(draft | published)
      words: int
      rating: number
      tags: [string]
      createdAt: instant
      summary?: string
    indexes: [[authorId], [status, createdAt]]
queries:
  Search:
    access: public
    input: { text: string, ids: [string], count: int }
    output: int
    allow: [ATLAS133]
    reads:
      unlisted:
        sql: |
          select a.title
          from articles a join users u on u.key = a.authorId
        tables: { articles }
        row: { title: string }
        limit: 10
      misspelt:
        sql: |
          select title from article
        tables: { articles }
        row: { title: string }
        limit: 10
      qualified:
        sql: |
          select title from atlas.articles
        tables: { articles }
        row: { title: string }
        limit: 10
      catalogue:
        sql: |
          select relname as title from pg_class
        row: { title: string }
        limit: 10
      qualifiedCatalogue:
        sql: |
          select title from articles where exists (select from information_schema.tables)
        tables: { articles }
        row: { title: string }
        limit: 10
      unused:
        sql: |
          select title from articles
        tables: { articles, users: { shape: { name: string } } }
        row: { title: string }
        limit: 10
      runsSql:
        sql: |
          select query_to_xml('select 1', true, true, '')::text as title
        row: { title: string }
        limit: 10
      setting:
        sql: |
          select current_setting('search_path') as title
        row: { title: string }
        limit: 10
      type:
        sql: |
          select 'pg_class'::regclass::text as title
        row: { title: string }
        limit: 10
      clock:
        sql: |
          select title from articles where createdAt::timestamptz < now()
        tables: { articles }
        row: { title: string }
        limit: 10
      user:
        sql: |
          select current_user::text as title
        row: { title: string }
        limit: 10
