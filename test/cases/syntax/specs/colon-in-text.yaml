capability: colon
intent: Rule: never lend twice
