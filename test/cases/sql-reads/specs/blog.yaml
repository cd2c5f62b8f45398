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
views:
  counts: { row: { id: string }, key: id, on: { Posted: { needs: { id: string }, key: fact.id } } }
emits:
  Posted: { id: string }
commands:
  Post:
    access: internal
    reads:
      all: { sql: select title from articles, tables: { articles }, row: { title: string }, limit: 5 }
    examples:
      - { name: posts, expect: { emits: [Posted] } }
      - { name: refuses, expect: { rejects: closed } }
queries:
  Search:
    access: public
    input: { text: string, ids: [string], count: int }
    output: int
    reads:
      noLimit:
        sql: |
          select title from articles limit 5
        tables: { articles }
        row: { title: string }
      tooMany:
        sql: |
          select title from articles
        tables: { articles }
        row: { title: string }
        limit: 10001
      unbounded:
        sql: |
          select title from articles
        tables: { articles }
        row: { title: string }
        limit: input.count
      noRow:
        sql: |
          select title from articles
        tables: { articles }
        limit: 10
      listAsRow:
        sql: |
          select title from articles
        tables: { articles }
        row: [{ title: string }]
        limit: 10
      twins:
        sql: |
          select title from articles
        tables: { articles }
        row: { title: string, Title: string }
        limit: 10
      withWhere:
        sql: |
          select title from articles
        tables: { articles }
        row: { title: string }
        limit: 10
        where: { authorId: input.text }
      tablesAsList:
        sql: |
          select title from articles
        tables: [articles]
        row: { title: string }
        limit: 10
      misspeltTable:
        sql: |
          select title from articles
        tables: { artciles }
        row: { title: string }
        limit: 10
      view:
        sql: |
          select title from articles
        tables: { counts }
        row: { title: string }
        limit: 10
      foreign:
        sql: |
          select title from articles
        tables: { users }
        row: { title: string }
        limit: 10
      foreignField:
        sql: |
          select title from articles
        tables: { users: { shape: { nmae: string } } }
        row: { title: string }
        limit: 10
      droppedMark:
        sql: |
          select title from articles
        tables: { users: { shape: { email: email } } }
        row: { title: string }
        limit: 10
      keyed: { from: articles, key: input.text, row: { title: string } }
  Shown:
    access: public
    input: { text: string, ids: [string], count: int }
    output: int
    reads:
      found:
        sql: |
          select title from articles
        tables: { articles }
        row: { title: string }
        limit: 10
    examples:
      - name: gives rows that do not fit
        input: { text: a, ids: [], count: 1 }
        state: { found: { items: [{ title: 1 }], next: null } }
        expect: { result: 1 }
