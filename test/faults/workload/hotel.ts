// A unique value and a range rule. No handler looks for a duplicate, and the one for an overlap trusts its page.
export const hotel = {
  spec: `
capability: hotel
owns:
  guests:
    record: { email: string }
    unique: [{ fields: [email], fold: true, or: email-taken }]
  bookings: { record: { room: string, from: int, to: int }, indexes: [[room, to]] }
commands:
  Register:
    access: public
    input: { op: string, email: string }
    overwrites: [guests]
    examples: [{ name: registers, input: { op: a, email: x }, expect: { writes: [guests/a] } }]
  Book:
    access: public
    input: { op: string, room: string, from: int, to: int }
    reads:
      next: { from: bookings, where: { room: input.room, to: { gt: input.from } }, order: [to], limit: 1 }
    overwrites: [bookings]
    rejects: [slot-taken]
    examples: [{ name: books, input: { op: a, room: r, from: 1, to: 2 }, expect: { writes: [bookings/a] } }]
`,
  handlers: {
    commands: {
      Register: ({ input: { op, email } }, d) => d.accept({ write: [d.write('guests', op, { email })] }),
      Book: ({ input: { op, ...booking }, state: { next } }, d) =>
        next.items[0]?.from < booking.to
          ? d.reject('slot-taken')
          : d.accept({ write: [d.write('bookings', op, booking)] }),
    },
  },
};
