import { memory, postgres } from 'atlas-spec/runtime';
import { describe } from 'vitest';
import { describePostgres, freshName, postgresUrl } from '../support/postgres.js';
import { openShop } from './shop.js';

/** Declares the same tests in memory and on PostgreSQL. */
export function onEachStore(tests: (open: () => ReturnType<typeof openShop>) => void) {
  describe('in memory', () => tests(() => openShop(memory())));
  describePostgres('on PostgreSQL', () => tests(() => openShop(postgres({ url: postgresUrl, schema: freshName() }))));
}
