capability: team
owns:
  staff: { record: { roles: [string] } }
scope: global
