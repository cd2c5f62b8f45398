capability: parcels
shapes:
  Enums:
    someQuoted: enum('a' | b)
    curly: enum(“a” | “b”)
    numbers: enum(1 | 2)
    gaps: sensitive enum(10 | 20 | null)
    flags: enum(true | false)
    commas: enum(1, 2)
    commaInside: enum('a,b' | 'c')
    bare: 1 | 2
    listed: [1, 2]
  Numbers:
    id: int64
    ids: Array<bigint>
    price: decimal(10, 2)
    oracle: number(10, 2)
    mysql: int(11)
    count: uint
    byId: Record<int, string>
    seen: timestamp
  Flow: { at: date-time[], mails: sensitive email[] }
  Schemas:
    id: { type: integer, format: int64 }
    level: { type: integer, enum: [1, 2] }
    code: { type: string, default: '007', pattern: '^\d{1,3}$' }
    host: { type: string, format: ipv4 }
    mails: { type: array, items: string, maxItems: 3, sensitive: true }
tasks:
  Post: { retries: 3 }
commands:
  Sweep:
    access: internal
    every: { cron: '0/5 2/6 * * *' }
    input: { ids?: [string] }
    reads:
      first: { from: parcels, key: 'input.ids[0]' }
    allow: [ATLAS009]
    examples: [{ name: sweeps, expect: { writes: [parcels/a] } }]
owns:
  parcels:
    record:
      unparted: enum('a' 'b')
      doubled: enum('it''s' | 'x')
      spaced: enum(a b c)
      range: enum(1..3)
      numbered: enum(low = 1 | high = 2)
      joined: enum(a) | enum(b)
      capitals: enum(True | False)
      fractions: enum(.5 | 1e3)
      list: enum(a | b)[]
      code: string(5)
