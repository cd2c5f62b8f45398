capability: desk
queries:
  Find:
    access: user
    input: { text: string, count: int, texts: [string] }
    output: {}
    reads:
      fine: { from: users, by: { email: input.text }, shape: { nick?: string } }
      part: { from: users, by: { nick: input.text }, shape: {} }
      typed: { from: users, by: { email: input.count }, shape: {} }
      several: { from: users, by: { email: input.texts }, shape: {} }
      bare: { from: users, by: input.text, shape: {} }
      both: { from: users, key: input.text, by: { email: input.text }, shape: {} }
      loose: { from: users, by: { email: input.text }, shape: {}, checked: false }
      spelt: { from: users, by: { nick: input.text, teamId: { const: AAAAAAAA-1111-4111-8111-111111111111 } }, shape: {} }
    examples:
      - name: lacks the key
        state: { fine: { nick: ada } }
        input: { text: ada@example.com, count: 1, texts: [] }
        others: { users/u1: {} }
        meta: { who: ada }
        expect: { result: {} }
