// What is done to one `pg` client, pooled or not.
import { connect } from 'node:net';
import type pg from 'pg';
import { within } from '../../support/waiting.js';
import { StoreFailed } from '../errors.js';
import { type Row, storeError } from './driver.js';
import type { Value } from './sql.js';

const CANCEL_REQUEST = 80877102;
const CANCEL_WAIT_MS = 1000;

/** Without a listener, a client's `error` event ends the process. The query in flight fails by itself. */
export function ignore(): void {}

export async function run(client: pg.ClientBase, text: string, values?: readonly Value[]): Promise<Row[]> {
  try {
    const result = await client.query({ text, values: values as Value[] | undefined, rowMode: 'array' });
    return values ? result.rows : [];
  } catch (error) {
    throw storeError(error);
  }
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
export function cancel(client: pg.ClientBase): Promise<void> {
  const { host, port, processID, secretKey } = client as pg.Client & { processID: number; secretKey: number };
  const request = Buffer.alloc(16);
  for (const [at, word] of [16, CANCEL_REQUEST, processID, secretKey].entries()) request.writeInt32BE(word | 0, at * 4);
  return new Promise((resolve) => {
    const socket = connect(host.startsWith('/') ? { path: `${host}/.s.PGSQL.${port}` } : { host, port });
    socket.on('error', ignore).on('close', () => resolve());
    socket.setTimeout(CANCEL_WAIT_MS, () => socket.destroy()).resume();
    socket.write(request);
  });
}
