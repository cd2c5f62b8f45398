capability: loans
shapes:
  Card: { kind: string }
  Wrong:
    backwards: int(9..1)
    fraction: int(0.5..2)
    ranged: boolean(1..2)
    twice: enum(open | open)
    nothing: enum(open | null)
    pattern: { $type: string, $pattern: '[a-' }
    sized: { $type: int, $size: 1..5 }
    opened: { $type: [Card], $open: true }
    named: { $type: Card, $size: 1..5 }
    fallback: { $type: int(1..9), $default: 10 }
    untagged: { $oneOf: { card: {} } }
    payment: { $tag: kind, $oneOf: { card: Card, cash: int } }
