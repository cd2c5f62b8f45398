// Lifts the server's time limits for one statement of a migration. Behind a pooler the session goes to someone else next,
// so it is left as it was found.
import type pg from 'pg';
import type { Row } from './driver.js';
import { run, runTogether } from './pg-client.js';
import type { Value } from './sql.js';

export interface Limit {
  readonly name: string;
  /** The statement that puts it back. */
  readonly restore: string;
}

/** PostgreSQL refuses these inside a transaction, where SET LOCAL would do. */
const OUTSIDE_TRANSACTION = /^(\/\*.*?\*\/ )?(CREATE|DROP) INDEX CONCURRENTLY /;

/** Those that are in force, whether the server, the role, the URL or a pooler has set them. */
export async function limitsOf(client: pg.Client): Promise<Limit[]> {
  const rows = await run(
    client,
    `SELECT name, CASE source WHEN 'session' THEN format('SET %s = %s', name, setting) ELSE 'RESET ' || name END
     FROM pg_settings WHERE setting <> '0'
     AND name IN ('statement_timeout', 'lock_timeout', 'transaction_timeout', 'idle_in_transaction_session_timeout')`,
    [],
  );
  return rows.map(([name, restore]) => ({ name, restore }) as Limit);
}

export function liftedLocally(limits: readonly Limit[]): string {
  return limits.map(({ name }) => `SET LOCAL ${name} = 0;`).join(' ');
}

export async function runUnlimited(
  client: pg.Client,
  limits: readonly Limit[],
  text: string,
  values?: readonly Value[],
): Promise<Row[]> {
  if (limits.length === 0) return run(client, text, values);
  if (OUTSIDE_TRANSACTION.test(text)) {
    const lift = limits.map(({ name }) => `SET ${name} = 0`).join('; ');
    await runTogether(client, [lift, text, limits.map(({ restore }) => restore).join('; ')]);
    return [];
  }
  await run(client, `BEGIN; ${liftedLocally(limits)}`);
  // After a failure, COMMIT rolls back.
  return run(client, text, values).finally(() => run(client, 'COMMIT'));
}
