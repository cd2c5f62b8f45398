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
      misspeltColumn:
        sql: |
          select a.title
          from articles a -- né 🙂
          where a.title <> 'é🙂' and a.autorId = :text
        tables: { articles }
        with: { text: input.text }
        row: { title: string }
        limit: 10
      quotedColumn:
        sql: |
          select a.title from articles a order by a."authorId"
        tables: { articles }
        row: { title: string }
        limit: 10
      snakeCase:
        sql: |
          select title from articles order by created_at
        tables: { articles }
        row: { title: string }
        limit: 10
      id:
        sql: |
          select title from articles order by id
        tables: { articles }
        row: { title: string }
        limit: 10
      quotedText:
        sql: |
          select title from articles where status = "draft"
        tables: { articles }
        row: { title: string }
        limit: 10
      undeclaredField:
        sql: |
          select u.city as title from users u
        tables: { users: { shape: { name: string } } }
        row: { title: string }
        limit: 10
      nested:
        sql: |
          select u.address.town as title from users u
        tables: { users: { shape: { address: { town: string } } } }
        row: { title: string }
        limit: 10
      aliasInWhere:
        sql: |
          select upper(title) as loud from articles where loud = 'A'
        tables: { articles }
        row: { title: string }
        limit: 10
      wrongType:
        sql: |
          select title from articles
          where words = :text
        tables: { articles }
        with: { text: input.text }
        row: { title: string }
        limit: 10
      wrongConstant:
        sql: |
          select title from articles where words > 'many'
        tables: { articles }
        row: { title: string }
        limit: 10
      notInEnum:
        sql: |
          select title from articles where status in ('draft', 'publised')
        tables: { articles }
        row: { title: string }
        limit: 10
      textForInstant:
        sql: |
          select title from articles where createdAt > :text
        tables: { articles }
        with: { text: input.text }
        row: { title: string }
        limit: 10
      listAfterIn:
        sql: |
          select title from articles where key in (:ids)
        tables: { articles }
        with: { ids: input.ids }
        row: { title: string }
        limit: 10
      anyOfJson:
        sql: |
          select title from articles where :text = any(tags)
        tables: { articles }
        with: { text: input.text }
        row: { title: string }
        limit: 10
      instantAsText:
        sql: |
          select date_trunc('month', createdAt) as title from articles
        tables: { articles }
        row: { title: string }
        limit: 10
      misspeltFunction:
        sql: |
          select uper(title) as title from articles
        tables: { articles }
        row: { title: string }
        limit: 10
      misspeltKeyword:
        sql: |
          select title from articles wehre words > 1
        tables: { articles }
        row: { title: string }
        limit: 10
      comma:
        sql: |
          select title,
          from articles
        tables: { articles }
        row: { title: string }
        limit: 10
      cutShort:
        sql: |
          select title from articles where
        tables: { articles }
        row: { title: string }
        limit: 10
      ungrouped:
        sql: |
          select a.title, count(*) from articles a group by a.key
        tables: { articles }
        row: { title: string }
        limit: 10
      alwaysFails:
        sql: |
          select title from articles where words > 1 / 0
        tables: { articles }
        row: { title: string }
        limit: 10
      folded:
        sql: >-
          select title
          from articles

          where titel = 'a'
        tables: { articles }
        row: { title: string }
        limit: 10
      plain:
        sql: select title
          from articles order by titel
        tables: { articles }
        row: { title: string }
        limit: 10
      singleQuoted:
        sql: 'select title from articles where ''a'' = titel'
        tables: { articles }
        row: { title: string }
        limit: 10
      doubleQuoted:
        sql: "select \"title\"\nfrom articles where '\u00e9\t' = titel"
        tables: { articles }
        row: { title: string }
        limit: 10
