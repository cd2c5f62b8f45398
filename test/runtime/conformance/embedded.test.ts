import { afterAll } from 'vitest';
import { PgliteDriver } from '../../../runtime/stores/postgres/pglite-driver.js';
import { sqlStore } from '../../../runtime/stores/postgres/sql-store.js';
import { freshName } from '../../support/postgres.js';
import { conformance } from './suite.js';

// Creating a database takes seconds, so the tests share one and each has a schema.
const driver = new PgliteDriver(undefined);
afterAll(() => driver.close());

conformance('embedded', (partitions) => ({
  ...sqlStore(driver, freshName(), partitions),
  retain: () => async () => {},
}));
