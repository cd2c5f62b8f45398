import pg from 'pg';
import { type Contender, POOL_SIZE, TABLES, TOTALS } from './contender.js';

const UPDATED = 'updated AS (UPDATE accounts SET balance = balance + 1 WHERE id = $1 RETURNING balance)';
const KEPT = `kept AS (INSERT INTO receipts SELECT $3, to_jsonb(updated) FROM updated)`;
const EMIT = `INSERT INTO outbox (type, payload) SELECT 'Deposited', $2 FROM updated`;

export async function open(url: string): Promise<Contender> {
  const pool = new pg.Pool({ connectionString: url, max: POOL_SIZE });
  await pool.query(TABLES);
  return {
    async deposit(account, id) {
      const values = [account, { account, amount: 1 }];
      await pool.query(
        id
          ? { name: 'once', text: `WITH ${UPDATED}, ${KEPT} ${EMIT}`, values: [...values, id] }
          : { name: 'deposit', text: `WITH ${UPDATED} ${EMIT}`, values },
      );
      return {};
    },
    totals: async () => (await pool.query(TOTALS)).rows[0],
    close: () => pool.end(),
  };
}
