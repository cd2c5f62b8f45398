capability: loans
owns:
  loans:
    record: { dueAt: instant }
    indexes: [[dueAtt]]
emits:
  CopyLent: { id: string }
sends:
  Remind:
commands:
  Lend:
    access: user
    input: { id: string }
    reads:
      loan: { from: laons, key: input.id }
      row: { view: loans, key: input.id }
    examples:
      - name: lends
        input: { id: l1 }
        state: { lone: null }
        expect: { emits: [CopyLnet], sends: [Remnid] }
      - name: lends again
        input: { id: l1 }
        expect: { facts: [{ type: CopyLnet }] }
      - { name: refuses, input: { id: l1 }, expect: { rejects: taken } }
tasks:
  Remind: {}
upgrades:
  CopyLend:
    - from: {}
