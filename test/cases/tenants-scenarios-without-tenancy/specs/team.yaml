capability: team
owns:
  staff: { record: { roles: [string] } }
