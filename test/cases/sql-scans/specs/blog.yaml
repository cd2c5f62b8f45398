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
    reads:
      noIndex:
        sql: |
          select title from articles where title = :text
        tables: { articles }
        with: { text: input.text }
        row: { title: string }
        limit: 10
      secondField:
        sql: |
          select title from articles where createdAt > :now
        tables: { articles }
        with: { now: now }
        row: { title: string }
        limit: 10
      joined:
        sql: |
          select a.title from articles a join users u on u.name = a.title where a.key = :text
        tables: { articles, users: { shape: { name: string } } }
        with: { text: input.text }
        row: { title: string }
        limit: 10
      indexed:
        sql: |
          select a.title from articles a join users u on u.key = a.authorId
          where a.status = 'published' order by a.createdAt desc
        tables: { articles, users: { shape: { name: string } } }
        row: { title: string }
        limit: 10
      optionalFilter:
        sql: |
          select title from articles where :text is null or authorId = :text
        tables: { articles }
        with: { text: input.text }
        row: { title: string }
        limit: 10
      firstFew:
        sql: |
          select title from articles order by key
        tables: { articles }
        row: { title: string }
        limit: 10
  Total:
    access: public
    input: { text: string, ids: [string], count: int }
    output: int
    allow: [ATLAS133]
    reads:
      total:
        sql: |
          select count(*) as total from articles
        tables: { articles }
        row: { total: int }
        limit: 10
