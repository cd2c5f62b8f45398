import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { within } from '../../support/waiting.js';
import { StoreFailed } from '../errors.js';
import { fitIdentifier } from '../table.js';
import { type Connection, type Driver, type Row, storeError } from './driver.js';
import { listen } from './pg-listener.js';
import type { Value } from './sql.js';

export interface PgSettings {
  /** The caller's own pool, or the settings for one. */
  readonly pool: pg.Pool | pg.PoolConfig;
  readonly schema: string;
  readonly timeoutMs: number;
  readonly listen: boolean;
}

const LOCK_POLL_MS = 50;

// Without a listener, a client's `error` event ends the process. The query in flight fails by itself.
function ignore(): void {}

async function run(client: pg.ClientBase, text: string, values?: readonly Value[]): Promise<Row[]> {
  try {
    const result = await client.query({ text, values: values as Value[] | undefined, rowMode: 'array' });
    return values ? result.rows : [];
  } catch (error) {
    throw storeError(error);
  }
}

export class PgDriver implements Driver {
  readonly timeoutMs: number;
  readonly lockTimeoutMs: number;
  private readonly channel: string;
  private readonly maintaining = new Set<pg.Client>();
  private opened: pg.Pool | undefined;

  constructor(private readonly settings: PgSettings) {
    this.timeoutMs = Math.ceil(settings.timeoutMs);
    // Well inside the time limit, so that waiting for a lock is a conflict and not an outage.
    this.lockTimeoutMs = Math.ceil(settings.timeoutMs / 2);
    this.channel = fitIdentifier(`${settings.schema}$work`);
  }

  private get pool(): pg.Pool {
    const { pool } = this.settings;
    this.opened ??= ('connect' in pool ? pool : new pg.Pool(pool)).on('error', ignore);
    return this.opened;
  }

  /** A half-open connection raises nothing, so every wait has a limit. */
  private inTime<T>(work: Promise<T>, since = performance.now()): Promise<T> {
    const { timeoutMs } = this;
    const late = (): Error => new StoreFailed(`the database did not answer within ${timeoutMs} ms`, true);
    return within(Math.max(1, Math.round(since + timeoutMs - performance.now())), work, late);
  }

  private async withClient<T>(work: (client: pg.PoolClient, since: number) => Promise<T>): Promise<T> {
    const since = performance.now();
    const connecting = this.pool.connect();
    const client = await this.inTime(connecting).catch((error: unknown) => {
      connecting.then((late) => late.release(), ignore);
      throw storeError(error);
    });
    client.on('error', ignore);
    let broken = false;
    try {
      return await work(client, since);
    } catch (error) {
      broken = error instanceof StoreFailed;
      throw error;
    } finally {
      if (!broken) client.off('error', ignore);
      client.release(broken);
    }
  }

  query(text: string, values?: readonly Value[]): Promise<Row[]> {
    return this.withClient((client, since) => this.inTime(run(client, text, values), since));
  }

  transaction<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    return this.withClient(async (client) => {
      const query: Connection['query'] = (text, values) => this.inTime(run(client, text, values));
      // The idle limit frees the locks of a process that has gone silent.
      await query(`BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = ${this.lockTimeoutMs};
        SET LOCAL idle_in_transaction_session_timeout = ${this.timeoutMs}`);
      try {
        const result = await work({ query });
        await query('COMMIT');
        return result;
      } catch (error) {
        if (!(error instanceof StoreFailed)) await query('ROLLBACK');
        throw error;
      }
    });
  }

  private newClient(): pg.Client {
    // A pool hides its password from a spread.
    const { options } = this.pool;
    return new pg.Client({ ...options, password: options.password, keepAlive: true }).on('error', ignore);
  }

  // The lock belongs to an idle transaction, as a pooler keeps no session. Others poll for it, because a
  // statement that waits holds a snapshot, and CREATE INDEX CONCURRENTLY would in turn wait for that.
  async maintenance<T>(work: (connection: Connection, shared: boolean) => Promise<T>): Promise<T> {
    const [guard, worker] = [this.newClient(), this.newClient()];
    const ask: Connection['query'] = (text, values) => this.inTime(run(guard, text, values));
    this.maintaining.add(guard).add(worker);
    try {
      await this.inTime(Promise.all([guard.connect(), worker.connect()])).catch((error: unknown) => {
        throw storeError(error);
      });
      for (;;) {
        // The pings keep it open, and a process that has gone silent loses the lock.
        await ask(
          `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = ${this.timeoutMs * 3}`,
        );
        const [row] = await ask('SELECT pg_try_advisory_xact_lock(hashtext($1))::text', [this.channel]);
        if (row?.[0] === 'true') break;
        await ask('ROLLBACK');
        await sleep(LOCK_POLL_MS);
      }
      // This also releases the snapshot of the statement that took the lock.
      await ask('SELECT');
      return await this.watched(work({ query: (text, values) => run(worker, text, values) }, true), () =>
        ask('SELECT'),
      );
    } finally {
      this.hangUp([guard, worker]);
    }
  }

  private hangUp(clients: Iterable<pg.Client>): void {
    for (const client of clients) if (this.maintaining.delete(client)) client.end().catch(ignore);
  }

  /** Waits for work of any length, for as long as the database still answers. */
  private watched<T>(work: Promise<T>, ping: () => Promise<unknown>): Promise<T> {
    return new Promise((resolve, reject) => {
      const timer = setInterval(() => ping().catch(fail), this.timeoutMs);
      function fail(error: unknown): void {
        clearInterval(timer);
        reject(error);
      }
      work.then(resolve, fail).then(() => clearInterval(timer));
    });
  }

  notify(subject: string): void {
    this.query('SELECT pg_notify($1, $2)', [this.channel, subject]).catch(ignore);
  }

  listen(hear: (subject: string) => void): () => void {
    return this.settings.listen ? listen(() => this.newClient(), this.channel, hear) : ignore;
  }

  async close(): Promise<void> {
    this.hangUp(this.maintaining);
    const pool = this.opened;
    this.opened = undefined;
    if (pool === this.settings.pool) pool.off('error', ignore);
    else if (pool) await this.inTime(pool.end()).catch(ignore);
  }
}
