capability: chores
intent: A reaction that is as slow as it is told to be, and tasks that hang.

owns:
  chores:
    record: { sum: int }

emits:
  Piled: { chore: string, rounds: int }

sends:
  Hang:

commands:
  Pile:
    access: user
    allow: [ATLAS009]
    input: { chores: [string], rounds: int }
    examples:
      - name: emits a fact for each
        input: { chores: [c1], rounds: 1 }
        expect: { emits: [Piled] }
  Call:
    access: user
    allow: [ATLAS009]
    input: { tasks: int(1..1000) }
    examples:
      - name: sends so many tasks
        input: { tasks: 1 }
        expect: { sends: [Hang] }

reactions:
  Piled:
    needs: { chore: string, rounds: int }
    examples:
      - name: keeps what it worked out
        fact: { chore: c1, rounds: 1 }
        expect: { writes: [chores/c1] }

tasks:
  Hang:
    input: {}
    sends: []
