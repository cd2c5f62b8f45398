capability: orders
emits:
  Changed: {}
  Echoed: {}
sends:
  Tick:
commands:
  Change:
    access: user
    allow: [ATLAS009]
    examples: [{ name: changes, expect: { emits: [Changed] } }]
  Tick:
    access: internal
    allow: [ATLAS009]
    examples: [{ name: a timer is no cycle, expect: { schedules: [Tick] } }]
reactions:
  Echoed: { emits: [Echoed], allow: [ATLAS011] }
