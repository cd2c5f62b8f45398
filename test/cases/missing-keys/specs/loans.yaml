capability: loans
owns:
  loans:
    record: { copyId: string }
commands:
  Lend:
    reads:
      loan: { from: loans }
    examples:
      - expect: { emits: [] }
      - name: refuses
queries:
  Count:
    access: user
views:
  shelf:
    row: { id: string }
