capability: no-space
commands:
  Lend:
    input: { id: string }
    access:user
