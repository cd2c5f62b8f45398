// The database of the scenarios that run SQL. Starting one takes seconds, so they share it and each has a schema.
import { PgliteDriver } from '../../stores/postgres/pglite-driver.js';
import { sqlStore } from '../../stores/postgres/sql-store.js';
import type { Store } from '../../stores/store.js';

let driver: PgliteDriver | undefined;
let schemas = 0;

/** Gives `work` an empty store, and removes it afterwards. */
export async function withDatabase<T>(work: (store: Store) => Promise<T>): Promise<T> {
  driver ??= new PgliteDriver(undefined);
  const schema = `scenario_${++schemas}`;
  const store = sqlStore(driver, schema);
  try {
    return await work({ ...store, retain: () => async () => {} });
  } finally {
    await driver.query(`DROP SCHEMA IF EXISTS ${schema}, ${schema}_read CASCADE`);
  }
}
