import { DBOS } from '@dbos-inc/dbos-sdk';
import { PostgresDataSource } from '@dbos-inc/postgres-datasource';
import { sql } from '../measure.js';
import { type Contender, POOL_SIZE, TABLES, TOTALS } from './contender.js';

/** A workflow whose one step is a transaction; the command's id is the workflow's. */
export async function open(url: string): Promise<Contender> {
  const { hostname: host, port, username: user, pathname } = new URL(url);
  const connection = { host, port: Number(port), user, database: pathname.slice(1), max: POOL_SIZE };
  await sql(url, TABLES);
  await PostgresDataSource.initializeDBOSSchema(connection);
  const source = new PostgresDataSource('bench', connection);
  const transaction = source.registerTransaction(
    async (account: string) => {
      const [row] = await source.client`SELECT balance FROM accounts WHERE id = ${account} FOR UPDATE`;
      const balance = Number(row.balance) + 1;
      await source.client`UPDATE accounts SET balance = ${balance} WHERE id = ${account}`;
      await source.client`INSERT INTO outbox (type, payload) VALUES ('Deposited', ${{ account, amount: 1 }})`;
      return { balance };
    },
    { name: 'depositTransaction' },
  );
  const deposit = DBOS.registerWorkflow((account: string) => transaction(account), { name: 'deposit' });
  DBOS.setConfig({
    name: 'bench',
    systemDatabaseUrl: url,
    systemDatabasePoolSize: POOL_SIZE,
    executorID: `process-${process.pid}`,
    runAdminServer: false,
    logLevel: 'error',
  });
  await DBOS.launch();
  return {
    deposit: (account, id) => (id ? DBOS.withNextWorkflowID(id, () => deposit(account)) : deposit(account)),
    totals: async () => (await sql(url, TOTALS))[0],
    close: () => DBOS.shutdown(),
  };
}
