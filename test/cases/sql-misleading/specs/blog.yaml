capability: blog
owns:
  articles:
    record: { title: string, publishedAt: instant, place: { city: string }, note?: string }
queries:
  Search:
    access: public
    input: { count: int(1..100) }
    output: int
    reads:
      folded:
        sql: >
          select title from articles -- the newest
          order by publishedAt desc
        tables: { articles }
        row: { title: string }
        limit: 10
      cut:
        sql: select title from articles order by place #>> '{city}' desc
        tables: { articles }
        row: { title: string }
        limit: 10
