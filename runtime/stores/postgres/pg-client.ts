// What is done to one `pg` client, pooled or not.
import { promisify } from 'node:util';
import pg from 'pg';
import { within } from '../../support/waiting.js';
import { StoreFailed } from '../errors.js';
import { type Row, storeError } from './driver.js';
import type { Value } from './sql.js';

const CANCEL_WAIT_MS = 1000;

/** Without a listener, a client's `error` event ends the process. The query in flight fails by itself. */
export function ignore(): void {}

/** What `pg` has and its types leave out. */
interface Wire extends pg.Connection {
  connect(portOrPath: number | string, host?: string): void;
  requestSsl(): void;
  cancel(processID: number, secretKey: number): void;
  readonly sslNegotiation?: string;
}

/** A client that is made as the pool makes its own, but takes no place in it. */
export function clientBeside(pool: pg.Pool): pg.Client {
  const { options, Client = pg.Client } = pool as pg.Pool & { Client?: typeof pg.Client };
  // A pool hides its password from a spread. A limit for each query would end a long migration.
  const config = { ...options, password: options.password, keepAlive: true, query_timeout: 0, pipeline: false };
  return new Client(config).on('error', ignore);
}

/** Connects such a client, and lets each of the pool's hooks set it up, with SET ROLE say. */
export async function connectBeside(pool: pg.Pool, client: pg.Client): Promise<void> {
  const { onConnect, verify } = pool.options as {
    onConnect?: (client: pg.Client) => unknown;
    verify?: (client: pg.Client, done: (error?: Error) => void) => void;
  };
  await client.connect();
  await onConnect?.(client);
  pool.emit('connect', client);
  if (verify) await promisify(verify)(client);
}

export async function run(client: pg.ClientBase, text: string, values?: readonly Value[]): Promise<Row[]> {
  try {
    const result = await client.query({ text, values: values as Value[] | undefined, rowMode: 'array' });
    return values ? result.rows : [];
  } catch (error) {
    throw storeError(error);
  }
}

/** Runs a statement between others, which give no rows, in one round trip. The first that fails ends them all. */
export function runBetween(
  client: pg.ClientBase,
  before: readonly string[],
  text: string,
  values: readonly Value[],
  after: readonly string[],
): Promise<Row[]> {
  return new Promise((resolve, reject) => {
    const query = new pg.Query({ text, rowMode: 'array' } as pg.QueryConfig, (error, results) => {
      if (error) reject(storeError(error));
      else resolve(([results].flat()[before.length] as pg.QueryArrayResult).rows);
    });
    query.submit = (connection) => {
      connection.stream.cork();
      for (const [at, one] of [...before, text, ...after].entries()) {
        const isMain = at === before.length;
        connection.parse({ name: '', text: one, types: [] }, true);
        connection.bind({ values: isMain ? values.map((value) => (value === null ? null : String(value))) : [] }, true);
        if (isMain) connection.describe({ type: 'P' }, true);
        connection.execute({}, true);
      }
      connection.sync();
      connection.stream.uncork();
    };
    client.query(query);
  });
}

/**
 * Sends statements in one write, and runs each even if the one before it fails. PgBouncer keeps a client on one server
 * connection for as long as an answer is due, so they share a session without sharing a transaction.
 */
export function runTogether(client: pg.Client, texts: readonly string[]): Promise<void> {
  return new Promise((resolve, reject) => {
    let failure: Error | undefined;
    // The next answer may be in the same packet, so it is awaited from the callback and not after a promise.
    function awaitAnswer(at: number): void {
      const query = new pg.Query(texts[at] as string, (error) => {
        if (error) failure ??= storeError(error);
        if (at + 1 < texts.length) awaitAnswer(at + 1);
        else if (failure) reject(failure);
        else resolve();
      });
      query.submit = (connection) => {
        if (at > 0) return;
        connection.stream.cork();
        for (const text of texts) connection.query(text);
        connection.stream.uncork();
      };
      client.query(query);
    }
    awaitAnswer(0);
  });
}

/** A half-open connection raises nothing, so every wait has a limit. It counts from `since`. */
export function inTime<T>(timeoutMs: number, work: Promise<T>, since = performance.now()): Promise<T> {
  const late = (): Error => new StoreFailed(`the database did not answer within ${timeoutMs} ms`, true);
  return within(Math.max(1, Math.round(since + timeoutMs - performance.now())), work, late);
}

/** Says goodbye without waiting for an answer, which a silent server would never give. */
export function hangUp(client: pg.Client): void {
  client.end().catch(ignore);
  client.connection.stream.destroy();
}

/** A statement that waits for a lock never notices that its client has left, and would keep its place on the server. */
export async function cancel(pool: pg.Pool, client: pg.ClientBase): Promise<void> {
  const { host, port, processID, secretKey } = client as pg.Client & { processID: number; secretKey: number };
  // The request takes the same way as the statement did: through the pool's `stream`, and over TLS.
  const { connection, ssl } = clientBeside(pool);
  const wire = connection as Wire;
  const sent = new Promise((resolve) => {
    wire.on('error', resolve).on('end', resolve);
    if (ssl && wire.sslNegotiation !== 'direct') wire.once('connect', () => wire.requestSsl());
    wire.once(ssl ? 'sslconnect' : 'connect', () => wire.cancel(processID, secretKey));
    if (host.startsWith('/')) wire.connect(`${host}/.s.PGSQL.${port}`);
    else wire.connect(port, host);
  });
  await inTime(CANCEL_WAIT_MS, sent).finally(() => wire.stream.destroy());
}
