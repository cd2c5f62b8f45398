# What the shop lacks: ids from d.id(), a webhook, a schedule, a timer that recurs, and shapes of every kind.
capability: rentals
shapes:
  Rule:
    $tag: kind
    $oneOf:
      both: { left: Rule, right: Rule }
      age: { years: int(18..99) }
owns:
  rentals:
    record: { plate: string, status: enum(open | paid | closed), meter: int, days: int, from: date }
  sweeps: { record: { count: int } }
emits:
  Opened: { rentalId: uuid }
  Closed: { rentalId: uuid, days: int }
sends:
  Meter:
commands:
  Open:
    access: user
    input:
      plate: { $type: string, $pattern: '^[A-Z]{2}-\d{3}$' }
      days: int(1..30)
      from: date
      contact?: email
      rule?: Rule
      extras?: { $map: boolean }
    output: { rentalId: uuid }
    allow: [ATLAS009]
    examples:
      - {
          name: opens,
          input: { plate: AB-123, days: 2, from: 2026-01-05 },
          expect: { emits: [Opened], schedules: [Meter] },
        }
  Close:
    access: { roles: [clerk] }
    input: { rentalId: &id uuid }
    reads: &rental { rental: { from: rentals, key: input.rentalId } }
    rejects: [not-paid, never-used]
    allow: [ATLAS009]
    examples:
      - name: closes
        state: { rental: &paid { plate: AB-123, status: paid, meter: 0, days: 2, from: 2026-01-05 } }
        input: &first { rentalId: 00000000-0000-4000-8000-000000000001 }
        expect: { emits: [Closed] }
  BankPaid:
    access: internal
    input: { rentalId: *id }
    reads: *rental
    rejects: [not-open]
    allow: [ATLAS009]
    examples:
      - { name: pays, state: { rental: { <<: *paid, status: open } }, input: *first, expect: { emits: [] } }
  Meter:
    access: internal
    input: { rentalId: *id }
    reads: *rental
    allow: [ATLAS009]
    examples:
      - { name: runs on for ever, state: { rental: *paid }, input: *first, expect: { schedules: [Meter] } }
  Sweep:
    access: internal
    input: {}
    every: { cron: "*/5 * * * *" }
    reads: { sweep: { from: sweeps, key: { const: all } } }
    allow: [ATLAS009]
    examples:
      - { name: counts, expect: { writes: [sweeps/all] } }
queries:
  Days:
    access: public
    input: { rentalId: *id }
    output: { days: int }
    reads: *rental
    rejects: [unknown]
