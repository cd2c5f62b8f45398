import { resolve } from 'node:path';
import type { Store } from '../store.js';
import { PgliteDriver } from './pglite-driver.js';
import { DEFAULT_SCHEMA } from './sql.js';
import { sqlStore } from './sql-store.js';

export interface EmbeddedOptions {
  /** Where the data is kept. Without it, the data lasts until the runtime stops. */
  readonly dir?: string | undefined;
}

/** PostgreSQL inside this process, through PGlite. */
export function embedded({ dir }: EmbeddedOptions = {}): Store {
  return sqlStore(new PgliteDriver(dir === undefined ? undefined : resolve(dir)), DEFAULT_SCHEMA);
}
