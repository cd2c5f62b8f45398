capability: loans
intent: An indexed collection, which the next release upgrades.

owns:
  loans:
    record: { owner: string, returned: boolean }
    indexes: [[owner]]

queries:
  Loans:
    access: user
    input: { owner: string }
    output: { count: int }
    reads:
      page: { from: loans, where: { owner: input.owner }, limit: 10 }
