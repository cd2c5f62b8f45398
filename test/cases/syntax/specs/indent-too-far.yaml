capability: too-far
commands:
  Lend:
    access: user
      input: { id: string }
