import type { Handlers } from '../generated/ledger/types.js';

export default {
  commands: {
    Deposit({ input: { account, amount }, state }, d) {
      const balance = (state.account?.balance ?? 0) + amount;
      return d.accept({
        write: [d.write('accounts', account, { balance })],
        emit: [d.fact('Deposited', { account, amount })],
      });
    },
    Post: ({ input }, d) => d.accept({ emit: [d.fact('Posted', input)] }),
  },
  views: {
    totals: { Posted: ({ fact, row }) => ({ account: fact.account, balance: (row?.balance ?? 0) + fact.amount }) },
  },
  queries: {
    Balance: ({ state }, d) => d.answer({ balance: state.found?.balance ?? 0 }),
    Total: ({ state }, d) => d.answer({ balance: state.found?.balance ?? 0 }),
    Note: ({ state }, d) => d.answer({ text: state.found?.text ?? '' }),
  },
} satisfies Handlers;
