// Reads and changes the text of collections' rules, which `$apply` compares with what its caller has kept.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Overseer } from '../store.js';
import type { RecordTable } from '../table.js';
import { defineRules, rulesName } from './apply.js';
import type { Connection, Driver, Maintainer, Row } from './driver.js';
import { RENAMED_WRITER, writersOf } from './placement.js';
import { qualified, qualifiedFor } from './sql.js';

const WRITERS_POLL_MS = 10;

export async function rulesOf(
  connection: Connection,
  schema: string,
  tables: readonly RecordTable[],
): Promise<string[]> {
  if (tables.length === 0) return [];
  const calls = tables.map((table) => `${qualifiedFor(schema, table, rulesName(table.name))}()`);
  const [[texts] = []] = await connection.query(`SELECT to_json(ARRAY[${calls.join(', ')}])::text`, []);
  return JSON.parse(texts as string);
}

/** Returns once those who are writing now have ended. */
async function outwait(connection: Maintainer, writers: string): Promise<void> {
  const look = (): Promise<Row[]> =>
    connection.query(`SELECT virtualtransaction, coalesce(pid, 0)::text FROM ${writers}`, []);
  const earlier = new Set((await look()).map(([writer]) => writer));
  while (earlier.size > 0) {
    const left = (await look()).filter(([writer]) => earlier.has(writer) || writer?.startsWith(RENAMED_WRITER));
    if (left.length === 0) return;
    await connection.waitsFor?.(left.map(([, pid]) => pid));
    await sleep(WRITERS_POLL_MS);
  }
}

/** A writer that locks the table after the change sees it. So it is enough to wait for those that hold the lock, and none is blocked. */
export function changeRules(
  driver: Driver,
  schema: string,
  table: RecordTable,
  change: (text: string) => string,
  overseer?: Overseer,
): Promise<void> {
  return driver.maintenance(async (connection) => {
    connection.intend?.(`change the rules of ${table.name}`);
    const [text = ''] = await rulesOf(connection, schema, [table]);
    await connection.query(`CREATE OR REPLACE ${defineRules(schema, table.name, change(text))}`);
    for (const writers of writersOf(qualified(schema, table.name))) await outwait(connection, writers);
  }, overseer);
}
