import type { Handlers } from '../generated/accounts/types.js';

export default {
  commands: {
    Deposit({ input: { account, amount }, state }, d) {
      const balance = (state.account?.balance ?? 0) + amount;
      return d.accept({
        write: [d.write('accounts', account, { balance })],
        emit: [d.fact('Deposited', { account, amount })],
        result: { balance },
      });
    },
  },
  queries: { Balance: ({ state }, d) => d.answer({ balance: state.account?.balance ?? 0 }) },
} satisfies Handlers;
