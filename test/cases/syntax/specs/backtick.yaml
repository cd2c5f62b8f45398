capability: backtick
intent: `Lend` copies
