capability: block
shapes:
  Line: { sku: string }
  Habits:
    lines: Line[]
    maybe: [Line] | null
    status: enum(open, closed)
    quoted: enum('open' | closed)
    count: integer
    when: Date
    name: String
    note: string?
    either: open | closed
    mixed: string | int
    tags: Array<string>
    prices: Record<string, integer>
    code: string(64)
    days: int(1, 28)
    size: int = 10
    mail: email sensitive
    secrets: sensitive [Line]
    values: [open, closed]
    title: { type: string, required: true, maxLength: 80 }
    nested: { type: object, properties: { id: { type: string } } }
    loose: { $open: true, id: string }
    rare: { $type: string, $optional: true }
    blank:
