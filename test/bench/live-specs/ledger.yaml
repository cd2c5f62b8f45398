capability: ledger
intent: Each firm's accounts, which can be watched by key and through a view, and its notes, which nobody writes.

owns:
  accounts:
    record: { balance: int }
  notes:
    record: { text: string }

emits:
  Deposited: { account: string, amount: int }
  Posted: { account: string, amount: int }

commands:
  Deposit:
    access: user
    allow: [ATLAS009]
    input: { account: string(1..64), amount: int(1..1000) }
    reads:
      account: { from: accounts, key: input.account }
    examples:
      - name: adds the amount
        input: { account: a1, amount: 1 }
        expect: { emits: [Deposited] }
  Post:
    access: user
    input: { account: string(1..64), amount: int(1..1000) }
    examples:
      - name: says so
        input: { account: a1, amount: 1 }
        expect: { emits: [Posted] }

views:
  totals:
    row: { account: string, balance: int }
    key: account
    on:
      Posted: { needs: { account: string, amount: int }, key: fact.account }

queries:
  Balance: &balance
    access: user
    live: true
    input: { key: string(1..64) }
    output: { balance: int }
    reads:
      found: { from: accounts, key: input.key }
  Total:
    <<: *balance
    reads:
      found: { view: totals, key: input.key }
  Note:
    <<: *balance
    output: { text: string }
    reads:
      found: { from: notes, key: input.key }
