capability: loans
owns:
  loans: { record: {} }
sends:
  Sweep:
commands:
  Purge:
    access: internal
    allow: [ATLAS009]
    reads:
      page: { from: loans, limit: 100, checked: false }
    examples: [{ name: purges, expect: { removes: [loans/l1] } }]
  Sweep:
    access: internal
    allow: [ATLAS009]
    input: { after?: string }
    reads:
      page: { from: loans, after: input.after, limit: 100, checked: false }
      loans: { from: loans, key: state.page.keys }
    examples: [{ name: goes on, expect: { removes: [loans/l1], sends: [Sweep] } }]
