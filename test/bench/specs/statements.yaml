capability: statements
intent: The measured consumer reads one record and writes it, for each fact.

owns:
  statements:
    record: { total: int }

reactions:
  Deposited:
    needs: { account: string, amount: int }
    reads:
      statement: { from: statements, key: fact.account }
    examples:
      - name: adds the amount
        fact: { account: a1, amount: 1 }
        expect: { writes: [statements/a1] }
