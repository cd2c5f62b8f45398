capability: members
sends:
  Lend: {}
owns:
  record: { name: string }
