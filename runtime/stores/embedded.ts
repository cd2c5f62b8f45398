import { resolve } from 'node:path';
import { PgliteDriver } from './postgres/pglite-driver.js';
import { DEFAULT_SCHEMA } from './postgres/sql.js';
import { sqlStore } from './postgres/sql-store.js';
import type { Store } from './store.js';

export interface EmbeddedOptions {
  /** Where the data is kept. Without it, the data lasts until the runtime stops. */
  readonly dir?: string | undefined;
}

/** PostgreSQL inside this process, through PGlite. */
export function embedded({ dir }: EmbeddedOptions = {}): Store {
  return sqlStore(new PgliteDriver(dir === undefined ? undefined : resolve(dir)), DEFAULT_SCHEMA);
}
