capability: words
owns:
  words:
    record: { text: string, size: int, language: string }
    indexes: [[text], [size]]
queries:
  Search:
    access: user
    input: { text: string, texts: [string], size: int }
    output: int
    reads:
      sound: { from: words, where: { text: { prefix: { fn: folded } } }, limit: 9 }
      ofNumber: { from: words, where: { size: { prefix: input.text } }, limit: 9 }
      byNumber: { from: words, where: { text: { prefix: input.size } }, limit: 9 }
      byList: { from: words, where: { text: { prefix: input.texts } }, limit: 9 }
      unquoted: { from: words, where: { text: { prefix: { const: 12 } } }, limit: 9 }
      like: { from: words, where: { text: { like: input.text } }, limit: 9 }
      unordered: { from: words, where: { text: { prefix: input.text } }, order: [size], limit: 9 }
      unindexed: { from: words, where: { language: { fn: language } }, limit: 9 }
      many: { from: words, where: { text: { in: { fn: folded } } }, order: [text], limit: 9 }
