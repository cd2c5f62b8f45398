capability: too-little
commands:
  Lend:
    access: user
   input: { id: string }
