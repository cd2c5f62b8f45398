capability: archive
intent: Timers, a view and a fan-out over many rows.

owns:
  files:
    record: { shelf: string }

emits:
  Filed: { file: string, shelf: string }

sends:
  Review:
  MoveShelf:

commands:
  File:
    access: user
    allow: [ATLAS009]
    input: { files: [string], reviewAt: instant }
    examples:
      - name: files each and arms its review
        input: { files: [f1], reviewAt: 2030-01-01T00:00:00Z }
        expect: { emits: [Filed], schedules: [Review] }
  Review:
    access: internal
    allow: [ATLAS009, ATLAS110]
    input: { file: string }
    reads:
      file: { from: files, key: input.file }
    examples:
      - name: changes nothing
        input: { file: f1 }
        expect: { writes: [] }
  MoveShelf:
    access: internal
    allow: [ATLAS009]
    input: { from: string, to: string, after: string | null }
    reads:
      page: { view: files, where: { shelf: input.from }, after: input.after, limit: 1000 }
      files: { from: files, key: state.page.items.*.file }
    sends: [MoveShelf]
    examples:
      - name: ends at an empty page
        input: { from: a, to: b, after: null }
        expect: { sends: [] }

views:
  files:
    row: { file: string, shelf: string }
    key: file
    indexes: [[shelf]]
    on:
      Filed: { needs: { file: string, shelf: string }, key: fact.file }

queries:
  Locate:
    access: user
    input: { file: string }
    output: { shelf: string | null }
    reads:
      row: { view: files, key: input.file }
