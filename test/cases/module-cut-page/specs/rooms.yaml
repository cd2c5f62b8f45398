capability: rooms
owns:
  slots: { record: { roomId: string, start: int, end: int }, indexes: [[roomId]] }
commands:
  Book:
    access: user
    input: { roomId: string, start: int, end: int }
    reads:
      all: { from: slots, where: { roomId: input.roomId }, limit: 50 }
    examples:
      - { name: books, input: &slot { roomId: r1, start: 1, end: 2 }, expect: { emits: [] } }
      - { name: clashes, state: { all: { items: [*slot] } }, input: *slot, expect: { rejects: overlap } }
