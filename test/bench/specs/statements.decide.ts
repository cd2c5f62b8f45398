import type { Handlers } from '../generated/statements/types.js';

export default {
  reactions: {
    Deposited: ({ fact, state }, d) =>
      d.accept({
        write: [d.write('statements', fact.account, { total: (state.statement?.total ?? 0) + fact.amount })],
      }),
  },
} satisfies Handlers;
