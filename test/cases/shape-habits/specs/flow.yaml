capability: flow
shapes:
  Line: { sku: string }
  First: { lines: Line[], id: string }
  Second: { lines: [Line] | null, who: { id: string } | null }
  Third: { status: enum(open, closed, lost), days: int(1, 28), flag: bool }
