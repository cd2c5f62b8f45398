import { afterAll, beforeAll, describe, it } from 'vitest';
import { postgres } from '../../runtime/index.js';
import { conformance } from '../runtime/conformance/suite.js';
import { freshName, postgresUrl } from '../support/postgres.js';
import { pgbouncer, startPgBouncer } from './support/pgbouncer.js';

if (!pgbouncer) {
  const missing = 'No pgbouncer was found (install it, or put it on the PATH)';
  if (process.env.CI) throw new Error(`${missing}, and under CI no test may be skipped.`);
  it.skip('the conformance suite through PgBouncer');
  process.stderr.write(`${missing}.\nSKIPPED: the conformance suite through PgBouncer.\n`);
}

describe.skipIf(!pgbouncer || !postgresUrl)('through PgBouncer in transaction mode', () => {
  let url: string;
  let end: () => Promise<void>;

  beforeAll(async () => {
    // Each server connection is wiped clean, so any reliance on a session shows at once.
    const settings = 'server_reset_query = DISCARD ALL\nserver_reset_query_always = 1';
    ({ url, end } = await startPgBouncer(postgresUrl, settings));
  });
  afterAll(() => end());

  conformance('postgres', (partitions) => postgres({ url, partitions, schema: freshName() }));
});
