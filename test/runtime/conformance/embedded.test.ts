import { afterAll, beforeEach } from 'vitest';
import { PgliteDriver } from '../../../runtime/stores/postgres/pglite-driver.js';
import { sqlStore } from '../../../runtime/stores/postgres/sql-store.js';
import { freshName } from '../../support/postgres.js';
import { conformance } from './suite.js';

// Creating a database takes seconds, and one with very many schemas is slow. So a few tests share one, and each has a schema.
const TESTS_PER_DATABASE = 30;
const driver = new PgliteDriver(undefined);
let tests = 0;
beforeEach(() => (++tests % TESTS_PER_DATABASE === 0 ? driver.close() : undefined));
afterAll(() => driver.close());

conformance('embedded', (partitions) => ({
  ...sqlStore(driver, freshName(), partitions),
  retain: () => async () => {},
}));
