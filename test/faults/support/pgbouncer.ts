import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { freePort, unprivileged } from '../../support/cluster.js';
import { sql } from '../../support/postgres.js';
import { until } from './until.js';

export const pgbouncer = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
  .map((folder) => join(folder, 'pgbouncer'))
  .find((path) => existsSync(path));

/** In transaction mode, before the database at `target`. Each transaction gets another server connection. */
export async function startPgBouncer(target: string, settings = '') {
  const port = await freePort();
  const directory = mkdtempSync(join(tmpdir(), 'atlas-pgbouncer-'));
  chmodSync(directory, 0o755);
  const { port: serverPort, pathname } = new URL(target);
  writeFileSync(
    join(directory, 'pgbouncer.ini'),
    `[databases]
postgres = host=127.0.0.1 port=${serverPort} dbname=${pathname.slice(1)} user=atlas
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 5
server_round_robin = 1
${settings}
`,
  );
  const child = spawn(pgbouncer as string, ['pgbouncer.ini'], { ...unprivileged(), cwd: directory, stdio: 'ignore' });
  const exited = once(child, 'exit');
  const url = `postgres://atlas@127.0.0.1:${port}/postgres`;
  await until('PgBouncer answers', () => sql('SELECT', [], url).catch(() => false));
  return {
    url,
    async end() {
      child.kill('SIGKILL');
      await exited;
      rmSync(directory, { recursive: true });
    },
  };
}
