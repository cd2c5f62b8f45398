capability: members
intent: A collection whose emails the next release makes unique.

owns:
  members:
    record: { email: string }

commands:
  SetEmail:
    access: user
    allow: [ATLAS009]
    input: { member: string, email: string }
    overwrites: [members]
    examples:
      - name: keeps the email
        input: { member: m1, email: ada@example.com }
        expect: { writes: [members/m1] }
