// Reads and changes the text of collections' rules, which `$apply` compares with what its caller has kept.
import { setTimeout as sleep } from 'node:timers/promises';
import type { RecordTable } from '../table.js';
import { defineRules, rulesName } from './apply.js';
import type { Connection, Driver } from './driver.js';
import { qualified } from './sql.js';

const WRITERS_POLL_MS = 10;

export async function rulesOf(
  connection: Connection,
  schema: string,
  tables: readonly RecordTable[],
): Promise<string[]> {
  if (tables.length === 0) return [];
  const calls = tables.map(({ name }) => `${qualified(schema, rulesName(name))}()`);
  const [[texts] = []] = await connection.query(`SELECT to_json(ARRAY[${calls.join(', ')}])::text`, []);
  return JSON.parse(texts as string);
}

/** A writer that locks the table after the change sees it. So it is enough to wait for those that hold the lock, and none is blocked. */
export function changeRules(
  driver: Driver,
  schema: string,
  table: RecordTable,
  change: (text: string) => string,
): Promise<void> {
  return driver.maintenance(async (connection) => {
    const [text = ''] = await rulesOf(connection, schema, [table]);
    await connection.query(`CREATE OR REPLACE ${defineRules(schema, table.name, change(text))}`);
    async function writers(): Promise<unknown[]> {
      const rows = await connection.query(
        `SELECT virtualtransaction FROM pg_locks WHERE relation = $1::text::regclass AND mode = 'RowExclusiveLock'
         AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`,
        [qualified(schema, table.name)],
      );
      return rows.flat();
    }
    const earlier = new Set(await writers());
    while (earlier.size > 0 && (await writers()).some((writer) => earlier.has(writer))) await sleep(WRITERS_POLL_MS);
  });
}
