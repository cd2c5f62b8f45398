capability: quote
intent: "Lend copies
emits:
  Lent: { id: string }
