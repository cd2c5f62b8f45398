import './bundle-require.js';
import pg from 'pg';
import { StoreFailed } from '../errors.js';
import { fitIdentifier } from '../table.js';
import { type Connection, type Driver, type Row, storeError } from './driver.js';
import { cancel, hangUp, ignore, inTime, run } from './pg-client.js';
import { listen } from './pg-listener.js';
import { maintain } from './pg-maintenance.js';
import type { Value } from './sql.js';

export interface PgSettings {
  /** The caller's own pool, or the settings for one. */
  readonly pool: pg.Pool | pg.PoolConfig;
  readonly schema: string;
  readonly timeoutMs: number;
  readonly listen: boolean;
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

  get connections(): number {
    const { pool } = this.settings;
    return ('connect' in pool ? pool.options : pool).max as number;
  }

  query(text: string, values?: readonly Value[], giveUp?: Promise<never>): Promise<Row[]> {
    return this.withClient((client, since) => {
      const answer = run(client, text, values);
      return inTime(this.timeoutMs, giveUp ? Promise.race([answer, giveUp]) : answer, since);
    });
  }

  transaction<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    return this.withClient(async (client) => {
      const query: Connection['query'] = (text, values) => inTime(this.timeoutMs, run(client, text, values));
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

  async maintenance<T>(work: (connection: Connection, shared: boolean) => Promise<T>): Promise<T> {
    const [guard, worker] = [this.newClient(), this.newClient()];
    this.maintaining.add(guard).add(worker);
    try {
      return await maintain({ guard, worker, lock: this.channel, timeoutMs: this.timeoutMs }, (connection) =>
        work(connection, true),
      );
    } finally {
      this.endMaintenance([guard, worker]);
    }
  }

  notify(subject: string): void {
    this.query('SELECT pg_notify($1, $2)', [this.channel, subject]).catch(ignore);
  }

  listen(hear: (subject: string) => void): () => void {
    return this.settings.listen ? listen(() => this.newClient(), this.channel, hear) : ignore;
  }

  async close(): Promise<void> {
    this.endMaintenance(this.maintaining);
    const pool = this.opened;
    this.opened = undefined;
    if (pool === this.settings.pool) pool.off('error', ignore);
    else if (pool) await inTime(this.timeoutMs, pool.end()).catch(ignore);
  }

  private get pool(): pg.Pool {
    const { pool } = this.settings;
    this.opened ??= ('connect' in pool ? pool : new pg.Pool(pool)).on('error', ignore);
    return this.opened;
  }

  private async withClient<T>(work: (client: pg.PoolClient, since: number) => Promise<T>): Promise<T> {
    const since = performance.now();
    // The callback, because an error can arrive with the connection, before a promise would let anyone listen.
    const connecting = new Promise<pg.PoolClient>((resolve, reject) => {
      this.pool.connect((error, client) => (client ? resolve(client.on('error', ignore)) : reject(error)));
    });
    const client = await inTime(this.timeoutMs, connecting).catch((error: unknown) => {
      connecting.then((late) => late.off('error', ignore).release(), ignore);
      throw storeError(error);
    });
    let failure: StoreFailed | undefined;
    try {
      return await work(client, since);
    } catch (error) {
      if (error instanceof StoreFailed) failure = error;
      throw error;
    } finally {
      if (!failure) client.off('error', ignore).release();
      else if (failure.timedOut) void cancel(client).then(() => client.release(true));
      else client.release(true);
    }
  }

  private newClient(): pg.Client {
    // A pool hides its password from a spread.
    const { options } = this.pool;
    return new pg.Client({ ...options, password: options.password, keepAlive: true }).on('error', ignore);
  }

  private endMaintenance(clients: Iterable<pg.Client>): void {
    for (const client of clients) if (this.maintaining.delete(client)) hangUp(client);
  }
}
