capability: team
owns:
  staff: { record: { roles: [string] } }
emits:
  Joined: {}
commands:
  Warn: { access: internal, input: {}, allow: [ATLAS009], examples: [{ name: warns, expect: { emits: [Joined] } }] }
reactions:
  PlanChanged: {}
views:
  plans: { row: { id: string }, key: id, on: { PlanChanged: { key: meta.id } } }
queries:
  MyPlan:
    access: user
    output: {}
    reads: { plan: { from: plans, key: { const: free }, shape: { seats: int } } }
