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
      wrongType:
        sql: |
          select title, words from articles
        tables: { articles }
        row: { title: string, words: string }
        limit: 10
      unnamed:
        sql: |
          select count(*) from articles
        tables: { articles }
        row: { total: int }
        limit: 10
      spare:
        sql: |
          select title, words from articles
        tables: { articles }
        row: { title: string }
        limit: 10
      star:
        sql: |
          select * from articles
        tables: { articles }
        row: { title: string }
        limit: 10
      lacking:
        sql: |
          select title from articles
        tables: { articles }
        row: { title: string, words: int }
        limit: 10
      repeated:
        sql: |
          select a.title, b.title from articles a, articles b
        tables: { articles }
        row: { title: string }
        limit: 10
      fraction:
        sql: |
          select coalesce(avg(words), 0) as words from articles
        tables: { articles }
        row: { words: int }
        limit: 10
      optional:
        sql: |
          select summary from articles
        tables: { articles }
        row: { summary: string }
        limit: 10
      outerJoin:
        sql: |
          select u.name from articles a left join users u on u.key = a.authorId
        tables: { articles, users: { shape: { name: string } } }
        row: { name: string }
        limit: 10
      emptySum:
        sql: |
          select sum(words) as words from articles
        tables: { articles }
        row: { words: int }
        limit: 10
      otherItems:
        sql: |
          select tags from articles
        tables: { articles }
        row: { tags: [int] }
        limit: 10
      timestamp:
        sql: |
          select createdAt::timestamp as at from articles
        tables: { articles }
        row: { at: instant }
        limit: 10
      fine:
        sql: |
          select authorId, sum(words) as words, max(summary) as summary, array_agg(title) as titles
          from articles where summary is not null and key = any(:ids) group by authorId
        tables: { articles }
        with: { ids: input.ids }
        row: { authorId: string, words: int, summary: string, titles: [string] }
        limit: 10
