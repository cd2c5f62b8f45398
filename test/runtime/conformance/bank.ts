// A small system with one of everything. Tests replace the handlers that they need to misbehave.
import { registryOf } from '../../support/registry.js';

const BANK = `
capability: bank
owns:
  accounts:
    record: { balance: int, note?: string, pin?: sensitive string, extra?: json }
emits:
  Moved: { account: string, amount: int }
sends: { Remind: , Beat: }
commands:
  Deposit:
    access: user
    input: { account: string, amount: int(1..) }
    output: { balance: int }
    reads: { account: { from: accounts, key: input.account } }
    examples: [{ name: adds, input: { account: a, amount: 1 }, expect: { emits: [Moved] } }]
  Withdraw:
    access: { roles: [teller, admin] }
    input: { account: string, amount: int(1..) }
    reads: { account: { from: accounts, key: input.account } }
    rejects: [too-little]
    examples: [{ name: takes, input: { account: a, amount: 1 }, expect: { emits: [Moved] } }]
  Script:
    access: public
    input:
      keys: { $type: [string], $default: [] }
      advice?: string
      pin?: sensitive string
      lines?: [{ quantity: int(1..9) }]
      at?: instant
      data?: json
    output: { said?: json }
    reads:
      accounts: { from: accounts, key: input.keys }
      advice: { from: accounts, key: input.advice, checked: false }
    rejects: [refused]
    emits: [Moved]
    sends: [Remind]
    schedules: [Remind]
    examples: [{ name: runs, input: {}, expect: { writes: [] } }]
  Remind:
    access: internal
    input: { account: string, times: { $type: int, $default: 1 } }
    reads: { account: { from: accounts, key: input.account } }
    rejects: [stale]
    sends: [Remind]
    schedules: [Remind]
    examples: [{ name: notes, input: { account: a }, expect: { writes: [accounts/a] } }]
  Beat:
    access: internal
    every: { cron: '0 3 * * *', zone: Europe/Paris }
    reads: { beats: { from: accounts, key: { const: beats } } }
    examples: [{ name: counts, input: {}, expect: { writes: [accounts/beats] } }]
views:
  totals:
    row: { account: string, total: int, moves: int }
    key: account
    indexes: [[total]]
    on: { Moved: { needs: { account: string, amount: int }, key: fact.account } }
queries:
  Totals:
    access: user
    input: { after?: string }
    output: { items: [{ account: string, total: int }], next: string | null }
    reads: { page: { view: totals, order: [total desc], after: input.after, limit: 2 } }
  StaleTotal:
    access: public
    fresh: false
    input: { account: string }
    output: { total: int | null }
    reads: { row: { view: totals, key: input.account } }
`;

const AUDIT = `
capability: audit
owns:
  trails: { record: { amounts: [int], seen: json } }
reactions:
  Moved:
    needs: { account: string, amount: int }
    reads:
      trail: { from: trails, key: fact.account }
      account: { from: accounts, key: fact.account, shape: { balance: int } }
    rejects: [too-small]
    examples: [{ name: notes, fact: { account: a, amount: 1 }, expect: { writes: [trails/a] } }]
`;

export const ADA = { id: 'ada', roles: ['teller'] };

function move(account, amount, record, d, result?) {
  return d.accept({
    write: [d.write('accounts', account, { ...record, balance: (record?.balance ?? 0) + amount })],
    emit: [d.fact('Moved', { account, amount })],
    result,
  });
}

export const standard = {
  Deposit: ({ input, state }, d) =>
    move(input.account, input.amount, state.account, d, { balance: (state.account?.balance ?? 0) + input.amount }),
  Withdraw: ({ input, state }, d) =>
    (state.account?.balance ?? 0) < input.amount
      ? d.reject('too-little', { missing: input.amount - (state.account?.balance ?? 0) })
      : move(input.account, -input.amount, state.account, d),
  Script: (_context, d) => d.accept({ result: {} }),
  Remind: ({ input, state, now }, d) =>
    d.accept({ write: [d.write('accounts', input.account, { balance: 0, ...state.account, note: now })] }),
  Beat: ({ state }, d) =>
    d.accept({ write: [d.write('accounts', 'beats', { balance: (state.beats?.balance ?? 0) + 1 })] }),
  audit: ({ fact, state }, d) =>
    d.accept({
      write: [
        d.write('trails', fact.account, {
          amounts: [...(state.trail?.amounts ?? []), fact.amount],
          seen: state.account,
        }),
      ],
    }),
  project: ({ fact, row }) => ({
    account: fact.account,
    total: (row?.total ?? 0) + fact.amount,
    moves: (row?.moves ?? 0) + 1,
  }),
};

/** `handlers` is read at each call, so a test may change it while the system runs. */
export function bank(handlers: typeof standard) {
  const late = (name) => (context, d) => handlers[name](context, d);
  const commands = Object.fromEntries(
    ['Deposit', 'Withdraw', 'Script', 'Remind', 'Beat'].map((name) => [name, late(name)]),
  );
  const queries = {
    Totals: ({ state }, d) => d.answer(state.page),
    StaleTotal: ({ state }, d) => d.answer({ total: state.row?.total ?? null }),
  };
  return registryOf(
    { spec: BANK, handlers: { commands, queries, views: { totals: { Moved: late('project') } } } },
    { spec: AUDIT, handlers: { reactions: { Moved: late('audit') } } },
  );
}
