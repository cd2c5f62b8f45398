import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, describe, it } from 'vitest';
import { postgres } from '../../runtime/index.js';
import { conformance } from '../runtime/conformance/suite.js';
import { freePort, unprivileged } from '../support/cluster.js';
import { freshName, postgresUrl, sql } from '../support/postgres.js';
import { until } from './support/until.js';

const binary = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
  .map((folder) => join(folder, 'pgbouncer'))
  .find((path) => existsSync(path));

if (!binary) {
  const missing = 'No pgbouncer was found (install it, or put it on the PATH)';
  if (process.env.CI) throw new Error(`${missing}, and under CI no test may be skipped.`);
  it.skip('the conformance suite through PgBouncer');
  process.stderr.write(`${missing}.\nSKIPPED: the conformance suite through PgBouncer.\n`);
}

describe.skipIf(!binary || !postgresUrl)('through PgBouncer in transaction mode', () => {
  let url: string;
  let end: () => Promise<void>;

  beforeAll(async () => {
    const port = await freePort();
    const directory = mkdtempSync(join(tmpdir(), 'atlas-pgbouncer-'));
    chmodSync(directory, 0o755);
    // Each transaction gets another server connection, wiped clean, so any reliance on a session shows at once.
    writeFileSync(
      join(directory, 'pgbouncer.ini'),
      `[databases]
postgres = host=127.0.0.1 port=${new URL(postgresUrl).port} user=atlas
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 5
server_round_robin = 1
server_reset_query = DISCARD ALL
server_reset_query_always = 1
`,
    );
    const child = spawn(binary as string, ['pgbouncer.ini'], { ...unprivileged(), cwd: directory, stdio: 'ignore' });
    const exited = once(child, 'exit');
    end = async () => {
      child.kill('SIGKILL');
      await exited;
      rmSync(directory, { recursive: true });
    };
    url = `postgres://atlas@127.0.0.1:${port}/postgres`;
    await until('PgBouncer answers', () => sql('SELECT', [], url).catch(() => false));
  });
  afterAll(() => end());

  conformance('postgres', () => postgres({ url, schema: freshName() }));
});
