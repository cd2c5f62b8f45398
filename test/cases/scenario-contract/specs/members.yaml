capability: members
owns:
  members:
    record: { blocked: boolean }
