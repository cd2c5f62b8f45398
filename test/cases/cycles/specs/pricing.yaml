capability: pricing
sends:
  Change: {}
reactions:
  Changed: { sends: [Change] }
