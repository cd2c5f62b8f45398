import { existsSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { PGlite, Transaction } from '@electric-sql/pglite';
import { messageOf } from '../../support/text.js';
import { LocalHints } from '../local-hints.js';
import type { Store } from '../store.js';
import { lockDirectory } from './directory-lock.js';
import { type Connection, type Driver, type Row, storeError } from './driver.js';
import { DEFAULT_SCHEMA, type Value } from './sql.js';
import { sqlStore } from './sql-store.js';

// PGlite finds its WebAssembly beside its own files, so it must stay out of a bundle: esbuild follows no variable, and
// Next.js heeds the comment at the import. It is reached through Atlas's own name because that is the one package
// which a bundle is sure to find: pnpm hides the dependencies of dependencies.
const PGLITE = 'atlas-spec/pglite';

interface Opened {
  readonly database: PGlite;
  readonly unlock?: () => void;
}

async function run(target: PGlite | Transaction, text: string, values?: readonly Value[]): Promise<Row[]> {
  try {
    if (values) return (await target.query<Row>(text, [...values], { rowMode: 'array' })).rows;
    await target.exec(text);
    return [];
  } catch (error) {
    throw storeError(error);
  }
}

async function loadPglite(): Promise<typeof import('./pglite.js')> {
  try {
    return await import(/* webpackIgnore: true */ PGLITE);
  } catch (error) {
    const advice = 'embedded() cannot be bundled: run the bundle where atlas-spec is installed, or use postgres()';
    throw new Error(`${advice}. ${messageOf(error)}`);
  }
}

async function open(directory: string | undefined): Promise<Opened> {
  const { PGlite } = await loadPglite();
  if (directory === undefined) return { database: await PGlite.create() };
  const unlock = lockDirectory(directory);
  try {
    const data = join(directory, 'data');
    if (!existsSync(data)) {
      // Created aside, so that an interrupted first start leaves no half-made database.
      const draft = join(directory, 'data.new');
      rmSync(draft, { recursive: true, force: true });
      await (await PGlite.create(draft)).close();
      renameSync(draft, data);
    }
    return { database: await PGlite.create(data), unlock };
  } catch (error) {
    unlock();
    throw error;
  }
}

export class PgliteDriver extends LocalHints implements Driver {
  private opened: Promise<Opened> | undefined;
  private lastMaintenance: Promise<unknown> = Promise.resolve();

  constructor(private readonly directory: string | undefined) {
    super();
  }

  private async database(): Promise<PGlite> {
    this.opened ??= open(this.directory).catch((error: unknown) => {
      this.opened = undefined;
      throw storeError(error);
    });
    return (await this.opened).database;
  }

  async query(text: string, values?: readonly Value[]): Promise<Row[]> {
    return run(await this.database(), text, values);
  }

  async transaction<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const database = await this.database();
    return database.transaction((transaction) => work({ query: (text, values) => run(transaction, text, values) }));
  }

  /** There is one connection, so nothing else happens during any transaction. */
  snapshot<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    return this.transaction(async (connection) => {
      await connection.query('SET TRANSACTION READ ONLY');
      return work(connection);
    });
  }

  maintenance<T>(work: (connection: Connection, shared: boolean) => Promise<T>): Promise<T> {
    const result = this.lastMaintenance.then(() => work(this, false));
    this.lastMaintenance = result.catch(() => {});
    return result;
  }

  async close(): Promise<void> {
    const opened = await this.opened?.catch(() => undefined);
    this.opened = undefined;
    await opened?.database.close();
    opened?.unlock?.();
  }
}

export interface EmbeddedOptions {
  /** Where the data is kept. Without it, the data lasts until the runtime stops. */
  readonly dir?: string | undefined;
}

/** PostgreSQL inside this process, through PGlite. */
export function embedded({ dir }: EmbeddedOptions = {}): Store {
  return sqlStore(new PgliteDriver(dir === undefined ? undefined : resolve(dir)), DEFAULT_SCHEMA);
}
