capability: billing
scope: global
owns:
  plans: { record: { seats: int } }
emits:
  PlanChanged: {}
reactions:
  Joined: {}
tasks:
  Charge: { input: {}, onFailure: Warn }
queries:
  Peek:
    access: guest
    output: {}
    reads:
      shaped: { from: staff, key: actor.id, shape: { roles: [string] } }
      bare: { from: staff, key: actor.id }
      paged: { from: staff, limit: 5 }
