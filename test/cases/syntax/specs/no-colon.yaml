capability: no-colon
commands:
  Lend:
    access user
    input: { id: string }
