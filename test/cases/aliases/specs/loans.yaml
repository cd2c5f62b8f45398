capability: loans
fixtures:
  open: &open { status: open }
  word: &word open
  loop: &loop { next: *loop }
  merged: { <<: *word }
commands:
  Lend:
    access: user
    input: { status: string, days: int }
    examples:
      - { name: one, input: *opne, expect: { emits: [] } }
      - { name: two, input: { <<: *opne, days: 1 }, expect: { rejects: no } }
