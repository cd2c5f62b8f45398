import { messageOf } from '../../support/text.js';
import { Conflict, Refused, StoreFailed, StoreRejected } from '../errors.js';
import type { Value } from './sql.js';

/** Every statement selects only text, so that the type parsers of a user's own pool cannot change a value. */
export type Row = readonly (string | null)[];

export interface Connection {
  /** Without `values`, the text may hold several statements, and no rows come back. */
  query(text: string, values?: readonly Value[]): Promise<Row[]>;
}

/** What `pg` and PGlite each provide. `query` is a transaction of its own. */
export interface Driver extends Connection {
  /** Both are unset where there is one connection, and so nothing to wait for. */
  readonly timeoutMs?: number;
  readonly lockTimeoutMs?: number;
  /** The size of the pool, if there is one. */
  readonly connections?: number;
  /** If `giveUp` rejects with a `StoreFailed` that has `timedOut`, the statement is cancelled. */
  query(text: string, values?: readonly Value[], giveUp?: Promise<never>): Promise<Row[]>;
  transaction<T>(work: (connection: Connection) => Promise<T>): Promise<T>;
  /**
   * Runs `work` in one process at a time, outside any transaction and with no time limit.
   * `shared` says whether other connections may be writing meanwhile.
   */
  maintenance<T>(work: (connection: Connection, shared: boolean) => Promise<T>): Promise<T>;
  notify(subject: string): void;
  listen(hear: (subject: string) => void): () => void;
  /** The next use opens it again. */
  close(): Promise<void>;
}

/** Raised when a record is not as expected, with the change's place in the commit as its message. */
export const STALE_SQLSTATE = 'AT409';

/** Raised when the database has moved to a storage format that this process may not write. */
export const OUTDATED_SQLSTATE = 'AT426';

export class StaleChange extends Conflict {
  constructor(readonly place: number) {
    super();
  }
}

/** PostgreSQL does not say which lock it was. */
export class LockTimeout extends Conflict {}

const SERIALIZATION_FAILURE = '40001';
const DEADLOCK = '40P01';
const LOCK_TIMEOUT = '55P03';

/** Keeps only the code and the message: PostgreSQL's `detail` and `where` repeat the values. */
export function storeError(error: unknown): Error {
  if (error instanceof StoreFailed || error instanceof Refused) return error;
  const code = String((error as { code?: unknown } | undefined)?.code ?? '');
  if (code === STALE_SQLSTATE) return new StaleChange(Number(messageOf(error)));
  if (code === OUTDATED_SQLSTATE) return new Refused(messageOf(error));
  if (code === LOCK_TIMEOUT) return new LockTimeout();
  if ([SERIALIZATION_FAILURE, DEADLOCK].includes(code)) return new Conflict();
  if (/^(22|54)\w{3}$/.test(code)) return new StoreRejected(code);
  return new StoreFailed(messageOf(error));
}
