capability: loans
sends:
  Renew:
commands:
  Lend:
    access: user
    allow: [ATLAS009]
    examples: [{ name: lends, expect: { schedules: [MarkOverdue], scheduled: [{ type: MarkOverdue }] } }]
  Renew:
    access: user
    allow: [ATLAS009]
    examples: [{ name: renews, expect: { scheduled: [{ type: Renew, at: tomorrow }] } }]
