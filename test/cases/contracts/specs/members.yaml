capability: members
owns:
  members:
    record:
      email: sensitive email
      nickname?: string
      leftAt: instant | null
      tier: enum(basic | plus | staff)
      visits: int
emits:
  Joined: { memberId: string, age: int(0..150) }
tasks:
  Welcome:
    input: { memberId: string, tone: enum(warm | plain), locale: string }
  Notify:
    input: { memberId: string }
