// Schema changes, one process at a time. The lock belongs to an idle transaction on a second connection, as a pooler
// keeps no session. Others poll for it: a waiting statement holds a snapshot, which CREATE INDEX CONCURRENTLY waits for.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { StoreFailed } from '../errors.js';
import { type Connection, storeError } from './driver.js';
import { connectBeside, inTime, run } from './pg-client.js';
import { liftedLocally, limitsOf, runUnlimited } from './pg-limits.js';

const LOCK_POLL_MS = 50;

export interface Maintenance {
  readonly pool: pg.Pool;
  readonly guard: pg.Client;
  readonly worker: pg.Client;
  readonly lock: string;
  readonly timeoutMs: number;
}

export async function maintain<T>(
  { pool, guard, worker, lock, timeoutMs }: Maintenance,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  /** The second statement releases the first one's snapshots. */
  async function holds(condition: string, value: string): Promise<boolean> {
    const [[answer] = []] = await inTime(timeoutMs, run(guard, `SELECT (${condition})::text`, [value]));
    await inTime(timeoutMs, run(guard, 'SELECT pg_stat_clear_snapshot()'));
    return answer === 'true';
  }

  function connect(client: pg.Client): Promise<void> {
    return inTime(timeoutMs, connectBeside(pool, client)).catch((error: unknown) => {
      throw storeError(error);
    });
  }

  await connect(guard);
  const limits = await inTime(timeoutMs, limitsOf(guard));
  // The checks below keep the transaction open, so a process that has gone silent loses the lock.
  // Only the role that logged in may see what the worker is running.
  const begin = `BEGIN ISOLATION LEVEL READ COMMITTED; ${liftedLocally(limits)} SET LOCAL ROLE NONE;
    SET LOCAL idle_in_transaction_session_timeout = ${timeoutMs * 3}`;
  for (;;) {
    await inTime(timeoutMs, run(guard, begin));
    if (await holds('pg_try_advisory_xact_lock(hashtext($1))', lock)) break;
    await inTime(timeoutMs, run(guard, 'ROLLBACK'));
    await sleep(LOCK_POLL_MS);
  }

  // No sooner, as `idle_session_timeout` would end a connection that waited for the lock.
  await connect(worker);

  // A statement may take any time, for as long as the server is seen to be running it.
  let current = '';
  const query: Connection['query'] = (text, values) => {
    current = `/* atlas ${randomUUID()} */`;
    return runUnlimited(worker, limits, `${current} ${text}`, values);
  };
  const over = new AbortController();
  async function watch(): Promise<never> {
    for (let missed: string | undefined; ; ) {
      await sleep(timeoutMs / 2, undefined, { signal: over.signal });
      const statement = current;
      const running = await holds(
        `current_setting('track_activities') = 'off' OR EXISTS (SELECT FROM pg_stat_activity WHERE state <> 'idle' AND starts_with(query, $1))`,
        statement,
      );
      if (!running && missed === statement && current === statement)
        throw new StoreFailed('the database stopped answering during a migration', true);
      missed = running ? undefined : statement;
    }
  }
  return Promise.race([work({ query }), watch()]).finally(() => over.abort());
}
