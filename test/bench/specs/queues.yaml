capability: queues
intent: A reaction that reads a page of its own collection, and adds to it.

owns:
  tickets:
    record: { queue: string, number: int }
    indexes: [[queue, number]]

emits:
  Arrived: { queue: string }

commands:
  Arrive:
    access: user
    allow: [ATLAS009]
    input: { queues: [string] }
    examples:
      - name: emits a fact for each
        input: { queues: [q1] }
        expect: { emits: [Arrived] }

reactions:
  Arrived:
    needs: { queue: string }
    reads:
      last: { from: tickets, where: { queue: fact.queue }, order: [number desc], limit: 5 }
    examples:
      - name: gives the next number
        fact: { queue: q1 }
        expect: { writes: [tickets/00000000-0000-4000-8000-000000000001] }
