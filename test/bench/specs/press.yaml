capability: press
intent: Two collections that SQL reads.

owns:
  authors:
    record: { name: string }
  articles:
    record: { title: string, authorId: string, month: string, words: int }
    indexes: [[authorId], [month]]

queries:
  ArticlesBy:
    access: user
    input: { authorId: string }
    output: { items: [&article { key: string, title: string, words: int }] }
    reads:
      found:
        sql: select key, title, words from articles where authorId = :authorId order by key
        tables: { articles }
        with: { authorId: input.authorId }
        row: *article
        limit: 20

  TopAuthors:
    access: user
    input: { month: string }
    output: { items: [&author { name: string, articles: int, words: int }] }
    reads:
      found:
        sql: |
          select u.name, count(*) as articles, sum(a.words) as words
          from articles a join authors u on u.key = a.authorId
          where a.month = :month group by u.key, u.name order by 3 desc, u.key
        tables: { articles, authors }
        with: { month: input.month }
        row: *author
        limit: 20
