capability: shelves
intent: Keeps copies on shelves.

shapes:
  Line: { sku: string, quantity: { $type: int(1..), $default: 1 } }
  Section: { title: string, parts: [Section] }
  Card: { last4: string }
  Payment: { $tag: kind, $oneOf: { card: Card, cash: { till: int } } }

owns:
  shelves:
    record:
      label: { $type: string, $doc: What the sign says. }
      note?: string
      toString?: string
      lines: [Line]
      place: { room: string, spot: { $type: { row: int }, $nullable: true } }
      sections: [Section]
      paid: Payment
      counts: { $map: { copies: int } }
      extra: json
      supplier: { $type: { name: string }, $open: true }
    indexes: [[label]]

emits:
  ShelfFilled: { shelfId: string, lines: [Line] }
  ShelfCleared: { shelfId: string }

commands:
  Fill:
    access: { roles: [staff] }
    input: { shelfId: string, lines: [Line], paid: Payment, note?: string }
    output: { skus: [string], status: enum(new | known) }
    reads:
      shelf: { from: shelves, key: input.shelfId }
      neighbours: { from: shelves, key: { fn: nearby, many: true } }
    rejects: [shelf-full]
    examples:
      - name: fills a new shelf
        input: { shelfId: s1, lines: [], paid: { kind: cash, till: 1 } }
        expect: { writes: [shelves/s1] }
    emits: [ShelfFilled]
    allow: [ATLAS009]
  Clear:
    access: user
    input: { shelfId: string }
    reads:
      neighbours: { from: shelves, key: { fn: nearby, many: true } }
      shelf: { from: shelves, key: { fn: firstFree } }
    allow: [ATLAS009]
    examples:
      - { name: clears, input: { shelfId: s1 }, expect: { emits: [ShelfCleared] } }

queries:
  Shelves:
    access: public
    input: {}
    output: { items: [{ label: string }], keys: [string], count: int }
    reads:
      page: { from: shelves, order: [label], limit: 10, count: true }
