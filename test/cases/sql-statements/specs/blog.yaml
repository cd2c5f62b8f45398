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
      second:
        sql: |
          select title from articles;
          select name from users
        tables: { articles }
        row: { title: string }
        limit: 10
      earlySemicolon:
        sql: |
          select title from articles;
          order by title
        tables: { articles }
        row: { title: string }
        limit: 10
      write:
        sql: |
          update articles set title = 'x'
        tables: { articles }
        row: { title: string }
        limit: 10
      writeInWith:
        sql: |
          with gone as (delete from articles returning title)
          select title from gone
        tables: { articles }
        row: { title: string }
        limit: 10
      writeAfterWith:
        sql: |
          with one as (select 1)
          update articles a set title = 'x' returning title
        tables: { articles }
        row: { title: string }
        limit: 10
      into:
        sql: |
          select title into copy from articles
        tables: { articles }
        row: { title: string }
        limit: 10
      lock:
        sql: |
          select title from articles for no key update
        tables: { articles }
        row: { title: string }
        limit: 10
      misspelt:
        sql: |
          selct title from articles
        tables: { articles }
        row: { title: string }
        limit: 10
      empty:
        sql: |
          -- later
        tables: { articles }
        row: { title: string }
        limit: 10
      openString:
        sql: |
          select title from articles where title = 'it's'
        tables: { articles }
        row: { title: string }
        limit: 10
      openComment:
        sql: |
          select title /* a /* b */ from articles
        tables: { articles }
        row: { title: string }
        limit: 10
      openBracket:
        sql: |
          select upper(title from articles
        tables: { articles }
        row: { title: string }
        limit: 10
      closesTheWrapper:
        sql: |
          select title from articles) a, (select 1
        tables: { articles }
        row: { title: string }
        limit: 10
      backticks:
        sql: |
          select `title` from articles
        tables: { articles }
        row: { title: string }
        limit: 10
      curly:
        sql: |
          select title from articles where title = ‘a’
        tables: { articles }
        row: { title: string }
        limit: 10
      pasted:
        sql: |
          select title from articles
        tables: { articles }
        row: { title: string }
        limit: 10
      fine:
        sql: |
          select title, 'a; b' as into, $$;$$ -- ; delete from articles
          from articles a where a.title <> 'for update';;
        tables: { articles }
        row: { title: string }
        limit: 10
