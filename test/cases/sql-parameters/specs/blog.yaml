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
      missing:
        sql: |
          select title from articles
          where authorId = :author or title = :author
        tables: { articles }
        row: { title: string }
        limit: 10
      misspelt:
        sql: |
          select title from articles where title = :txet
        tables: { articles }
        with: { text: input.text }
        row: { title: string }
        limit: 10
      path:
        sql: |
          select title from articles where title = :input.text
        tables: { articles }
        row: { title: string }
        limit: 10
      unused:
        sql: |
          select title from articles -- where title = :text
        tables: { articles }
        with: { text: input.text }
        row: { title: string }
        limit: 10
      inString:
        sql: |
          select title from articles where title like ':text%'
        tables: { articles }
        with: { text: input.text }
        row: { title: string }
        limit: 10
      numbered:
        sql: |
          select title from articles where title = $1
        tables: { articles }
        with: { text: input.text }
        row: { title: string }
        limit: 10
      questionMark:
        sql: |
          select title from articles where title=?
        tables: { articles }
        with: { text: input.text }
        row: { title: string }
        limit: 10
      braces:
        sql: |
          select title from articles where title = ${input.text}
        tables: { articles }
        row: { title: string }
        limit: 10
      atSign:
        sql: |
          select title from articles where title = @text
        tables: { articles }
        with: { text: input.text }
        row: { title: string }
        limit: 10
      badPath:
        sql: |
          select title from articles where title = :text
        tables: { articles }
        with: { text: input.txt }
        row: { title: string }
        limit: 10
      fine:
        sql: |
          select title::text /* :a /* :b */ :c */, ':d', e'\':e', $x$ :f $x$, 1 as ":g" -- :h
          from articles where tags ? :text and (array[1, 2])[1:words] = array[:count]
        tables: { articles }
        with: { text: input.text, count: input.count }
        row: { title: string }
        limit: 10
