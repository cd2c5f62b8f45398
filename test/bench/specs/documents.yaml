capability: documents
intent: Small facts, whose reaction reads a large record.

owns:
  documents:
    record: { text: string }
  lengths:
    record: { length: int }

emits:
  Opened: { document: string }

commands:
  Open:
    access: user
    allow: [ATLAS009]
    input: { documents: [string] }
    examples:
      - name: emits a fact for each
        input: { documents: [d1] }
        expect: { emits: [Opened] }

reactions:
  Opened:
    needs: { document: string }
    reads:
      document: { from: documents, key: fact.document }
    examples:
      - name: keeps the length
        fact: { document: d1 }
        expect: { writes: [lengths/d1] }
