export const OPENING_BALANCE = 50;

function spec(isNew: boolean) {
  const added = (yaml: string) => (isNew ? yaml : '');
  return `
capability: bank
owns:
  accounts:
    record: { ${isNew ? 'cents' : 'balance'}: int, seq: int }
  profiles:
    record: { visits: int${added(', tips?: int')} }
${added(`upgrades:
  accounts:
    - from: { balance: int, seq: int }
      examples: [{ name: counts cents, value: { balance: 2, seq: 1 }, expect: { cents: 200 } }]`)}
emits:
  Transferred: { op: string, origin: string, from: string, to: string, amount: int, fromSeq: int, toSeq: int }
  ${added('Tipped: { op: string }')}
sends:
  Note: { kind: string, op: string, origin: string }
  ${added('NoteTip: { kind: string, op: string, origin: string }')}
commands:
  Transfer:
    access: public
    input: { op: string, origin: string, from: string, to: string, amount: int }
    output: { fromSeq: int, toSeq: int }
    reads:
      from: { from: accounts, key: input.from }
      to: { from: accounts, key: input.to }
    rejects: [insufficient-funds]
    sends: [Note]
    examples: [{ name: moves money, input: { op: a, origin: t, from: x, to: y, amount: 6 }, expect: { emits: [Transferred] } }]
  Visit:
    access: public
    input: { profile: string }
    reads: { profile: { from: profiles, key: input.profile } }
    examples: [{ name: counts, input: { profile: x }, expect: { writes: [profiles/x] } }]
  ${added(`Tip:
    access: public
    input: { op: string, profile: string }
    reads: { profile: { from: profiles, key: input.profile } }
    examples: [{ name: counts, input: { op: a, profile: x }, expect: { emits: [Tipped], sends: [NoteTip] } }]`)}
views:
  statements:
    row: { account: string, count: int, lastSeq: int, inversions: int, origins: [string]${added(', total: int')} }
    key: account
    on:
      Transferred: { needs: { origin: string, from: string, fromSeq: int, amount: int }, key: fact.from }
queries:
  Statement:
    access: public
    input: { account: string }
    output: { count: int, lastSeq: int, inversions: int, origins: [string] }
    reads: { row: { view: statements, key: input.account } }
`;
}

export function bank(release: number) {
  const isNew = release > 1;
  const balanceOf = (account) => (account ? (account.balance ?? account.cents / 100) : OPENING_BALANCE);
  const moved = (account, amount: number) => {
    const balance = balanceOf(account) + amount;
    return { ...(isNew ? { cents: balance * 100 } : { balance }), seq: (account?.seq ?? 0) + 1 };
  };
  const handlers = {
    commands: {
      Transfer({ input, state }, d) {
        if (balanceOf(state.from) < input.amount) return d.reject('insufficient-funds');
        const [from, to] = [moved(state.from, -input.amount), moved(state.to, input.amount)];
        const result = { fromSeq: from.seq, toSeq: to.seq };
        return d.accept({
          write: [d.write('accounts', input.from, from), d.write('accounts', input.to, to)],
          emit: [d.fact('Transferred', { ...input, ...result })],
          send: input.amount === 5 ? [d.send('Note', { kind: 'sent', op: input.op, origin: input.origin })] : [],
          result,
        });
      },
      Visit: ({ input, state: { profile } }, d) =>
        d.accept({ write: [d.write('profiles', input.profile, { ...profile, visits: (profile?.visits ?? 0) + 1 })] }),
      Tip: ({ input: { op, profile: key }, state: { profile } }, d) =>
        d.accept({
          write: [d.write('profiles', key, { visits: 0, ...profile, tips: (profile?.tips ?? 0) + 1 })],
          emit: [d.fact('Tipped', { op })],
          send: [d.send('NoteTip', { kind: 'tip', op, origin: '' })],
        }),
    },
    views: {
      statements: {
        Transferred: ({ fact, row }) => ({
          account: fact.from,
          count: (row?.count ?? 0) + 1,
          lastSeq: fact.fromSeq,
          inversions: (row?.inversions ?? 0) + Number(fact.fromSeq < (row?.lastSeq ?? 0)),
          origins: [...new Set([...(row?.origins ?? []), fact.origin])],
          ...(isNew && { total: (row?.total ?? 0) + fact.amount }),
        }),
      },
    },
    queries: {
      Statement: ({ state }, d) => d.answer(state.row ?? { count: 0, lastSeq: 0, inversions: 0, origins: [] }),
    },
    upgrades: isNew ? { accounts: [({ balance, seq }) => ({ cents: balance * 100, seq })] } : {},
  };
  return { spec: spec(isNew), handlers };
}
