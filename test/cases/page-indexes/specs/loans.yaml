capability: loans
owns:
  loans:
    record: { memberId: string, status: enum(open | returned), dueAt: instant, days: int }
    indexes: [[memberId, dueAt]]
queries:
  List:
    access: user
    input: { status?: enum(open | returned), from?: instant, ids: [string] }
    output: int
    reads:
      backwards: { from: loans, where: { memberId: actor.id }, order: [dueAt desc], limit: 9 }
      ranged: { from: loans, where: { memberId: { in: input.ids }, dueAt: { gte: { optional: input.from } } }, limit: 9 }
      unserved: { from: loans, where: { memberId: actor.id }, order: [days desc], limit: 9 }
      optional: { from: loans, where: { status: { optional: input.status } }, order: [dueAt], limit: 9 }
      ranges: { from: loans, where: { dueAt: { lt: now }, days: { gt: 0 } }, limit: 9 }
      crossed: { from: loans, where: { dueAt: { lt: now } }, order: [memberId], limit: 9 }
