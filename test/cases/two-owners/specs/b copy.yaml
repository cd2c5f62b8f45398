capability: b
emits:
  Copied: {}
