capability: rooms
owns:
  slots:
    record: { guest: uuid, end: instant, day: date, opens: time }
    indexes: [[guest], [end], [day], [opens]]
    unique: [{ fields: [end], or: taken }]
emits:
  Booked: { guest: uuid }
views:
  guests:
    row: { guest: uuid }
    key: guest
    on: { Booked: { needs: { guest: uuid }, key: fact.guest } }
queries:
  Wrong:
    access: user
    input: { text: string, texts: [string], day: date }
    output: int
    reads:
      bound: { from: slots, where: { end: { gt: input.text } }, limit: 1 }
      among: { from: slots, where: { guest: { in: input.texts } }, limit: 1 }
      lastDay: { from: slots, where: { end: { lte: input.day } }, limit: 1 }
      fromDay: { from: slots, where: { day: { gte: input.text } }, limit: 1 }
      early: { from: slots, where: { opens: { lt: { const: '9:00' } } }, limit: 1 }
      byEnd: { from: slots, by: { end: input.text } }
      row: { view: guests, key: input.text }
      owned: { from: slots, key: input.text, or: no-slot, owner: end }
  Right:
    access: user
    input: { text: string, id: uuid, day: date, month: { $type: string, $pattern: '^\d{4}-\d\d$' } }
    output: int
    reads:
      mine: { from: slots, where: { guest: actor.id }, limit: 1 }
      theirs: { from: slots, where: { guest: input.id }, limit: 1 }
      fromDay: { from: slots, where: { end: { gte: input.day } }, limit: 1 }
      onDay: { from: slots, where: { day: input.text }, limit: 1 }
      fromMonth: { from: slots, where: { day: { gte: input.month } }, limit: 1 }
      past: { from: slots, where: { day: { lt: now } }, limit: 1 }
      late: { from: slots, where: { opens: { lt: { const: '24:00' } } }, limit: 1 }
      row: { view: guests, key: actor.id }
      owned: { from: slots, key: input.text, or: no-slot, owner: guest }
