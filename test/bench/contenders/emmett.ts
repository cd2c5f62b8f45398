import { CommandHandler } from '@event-driven-io/emmett';
import { getPostgreSQLEventStore } from '@event-driven-io/emmett-postgresql';
import { sql } from '../measure.js';
import type { Contender } from './contender.js';

const handle = CommandHandler({
  initialState: () => ({ balance: 0 }),
  evolve: ({ balance }, { data }) => ({ balance: balance + data.amount }),
  retry: { onVersionConflict: true },
});

/** Its pool is `pg`'s default, of 10. */
export async function open(url: string): Promise<Contender> {
  const store = getPostgreSQLEventStore(url);
  await store.schema.migrate();
  return {
    async deposit(account) {
      const { newState } = await handle(store, `account-${account}`, () => ({
        type: 'Deposited',
        data: { account, amount: 1 },
      }));
      return newState;
    },
    totals: async () =>
      (
        await sql(url, `SELECT sum((message_data ->> 'amount')::int) AS balance, count(*) AS facts FROM emt_messages`)
      )[0],
    close: () => store.close(),
  };
}
