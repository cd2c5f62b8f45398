capability: dash
commands:
  Lend:
    examples:
      - name: one
        expect: { emits: [] }
      name: two
