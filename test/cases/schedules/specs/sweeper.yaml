capability: sweeper
fixtures:
  quiet: &quiet
    allow: [ATLAS009]
    examples: [{ name: runs, expect: { emits: [] } }]
commands:
  Fine: { <<: *quiet, access: internal, every: { cron: '0 3 * * *', zone: Europe/Paris } }
  Open: { <<: *quiet, access: user, every: { cron: '0 3 * * *' } }
  Never: { <<: *quiet, access: internal, every: { cron: '0 3 30 2 *', zone: Europe/Pariss } }
  Garbled: { <<: *quiet, access: internal, every: { cron: '61 * * * *', zone: 60 } }
  Bare: { <<: *quiet, access: internal, every: 5m }
  Needy:
    access: internal
    input: { day: date }
    every: { cron: '0 3 * * *' }
    allow: [ATLAS009]
    examples: [{ name: runs, input: { day: 2026-03-01 }, expect: { emits: [] } }]
