capability: members
owns:
  members: { record: { days: int } }
