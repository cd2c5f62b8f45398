capability: rooms
intent: A command whose rule, that no bookings overlap, rests on a checked page.

owns:
  bookings:
    record: { room: string, starts: int, ends: int }
    indexes: [[room, ends]]

commands:
  Book:
    access: user
    input: { room: string, starts: int, ends: int }
    reads:
      next: { from: bookings, where: { room: input.room, ends: { gt: input.starts } }, order: [ends], limit: 1 }
    examples:
      - name: books a free slot
        input: { room: r1, starts: 1, ends: 3 }
        expect: { writes: [bookings/00000000-0000-4000-8000-000000000001] }
      - name: refuses an overlap
        input: { room: r1, starts: 1, ends: 3 }
        state: { next: { items: [{ room: r1, starts: 2, ends: 4 }] } }
        expect: { rejects: slot-taken }
