capability: accounts
intent: The measured command reads one record, writes it and emits one fact.

owns:
  accounts:
    record: { balance: int }

emits:
  Deposited: { account: string, amount: int }

commands:
  Deposit:
    access: user
    allow: [ATLAS009]
    input: { account: string(1..64), amount: int(1..1000) }
    output: { balance: int }
    reads:
      account: { from: accounts, key: input.account }
    examples:
      - name: adds the amount
        input: { account: a1, amount: 1 }
        expect: { emits: [Deposited] }

queries:
  Balance:
    access: user
    input: { account: string(1..64) }
    output: { balance: int }
    reads:
      account: { from: accounts, key: input.account }
