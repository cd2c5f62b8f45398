capability: loans
owns:
  loans: { record: {} }
commands:
  Lend:
    access: user
    reads:
      member: { from: members, key: actor.id }
      everyone: { from: members, limit: 10 }
      row: { view: roster, key: actor.id }
      mixed: { from: loans, key: actor.id, limit: 10 }
      counted: { from: loans, limit: 10, count: true }
    allow: [ATLAS009]
    examples:
      - name: lends
        state: { member: { name: Ada } }
        expect: { writes: [members/m1, lons/l1] }
