capability: press
owns:
  articles:
    record: { title: string, tags: [string], years?: [int], links: [{ url: string }] }
    indexes:
      - [tags.*]
      - [years.*]
      - [tag.*]
      - [title.*]
      - [links.*]
      - [tags]
      - [title, tags.*]
      - [years.* desc]
