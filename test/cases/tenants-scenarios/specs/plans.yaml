capability: plans
scope: global
owns:
  plans: { record: { seats: int } }
