// A throw-away PostgreSQL from the system's binaries. It knows nothing of vitest, so the soak and the benchmark use it too.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';

const DEBIAN = '/usr/lib/postgresql';

/** The folder that holds `initdb` and `postgres`: `PG_BIN` if it is set, else Debian's newest, else one on the PATH. */
export function findBinaries(): string | undefined {
  const debian = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = process.env.PG_BIN
    ? [process.env.PG_BIN]
    : [...debian.map((version) => join(DEBIAN, version, 'bin')), ...(process.env.PATH ?? '').split(delimiter)];
  const folder = folders.find((path) => ['initdb', 'postgres'].every((name) => existsSync(join(path, name))));
  return folder && dirname(realpathSync(join(folder, 'initdb')));
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as { port: number };
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** PostgreSQL and PgBouncer refuse to run as root. */
export function unprivileged(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** `settings` are server settings, such as `{ fsync: 'off' }`. */
export async function startCluster(settings: Record<string, string> = {}) {
  const bin = findBinaries();
  if (!bin) throw new Error('No PostgreSQL binaries were found. Install PostgreSQL 15 or later, or set PG_BIN.');
  const user = unprivileged();
  const directory = mkdtempSync(join(tmpdir(), 'atlas-postgres-'));
  if (user.uid) chownSync(directory, user.uid, user.gid as number);
  const options = { ...user, cwd: directory, env: { ...process.env, LC_ALL: 'C' } };
  const data = join(directory, 'data');
  // An ICU collation by default, so that a text column which lacks COLLATE "C" sorts wrongly in a test.
  const locale = ['--locale=C', '--locale-provider=icu', '--icu-locale=en'];
  await promisify(execFile)(
    join(bin, 'initdb'),
    ['-D', data, '-U', 'atlas', '-A', 'trust', '-E', 'UTF8', '--no-sync', ...locale],
    options,
  );
  const port = await freePort();
  const all = { listen_addresses: '127.0.0.1', port, unix_socket_directories: '', max_connections: '200', ...settings };
  const flags = Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  let server: ReturnType<typeof spawn> | undefined;
  const abandon = () => server?.kill('SIGQUIT');
  process.once('exit', abandon);

  async function start() {
    const child = spawn(join(bin as string, 'postgres'), ['-D', data, ...flags], {
      ...options,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    server = child;
    await new Promise<void>((resolve, reject) => {
      let log = '';
      child.stderr.on('data', (chunk) => {
        log = log.slice(-2000) + chunk;
        if (log.includes('ready to accept connections')) resolve();
      });
      child.once('error', reject).once('exit', () => reject(new Error(`PostgreSQL did not start:\n${log}`)));
    });
  }

  /** `immediate` is a crash: the next start has to recover from the write-ahead log. */
  async function shutDown(mode: 'fast' | 'immediate' = 'fast') {
    const child = server;
    server = undefined;
    if (child?.exitCode !== null) return;
    child.kill(mode === 'fast' ? 'SIGINT' : 'SIGQUIT');
    await once(child, 'exit');
  }

  await start();
  return {
    bin,
    port,
    url: `postgres://atlas@127.0.0.1:${port}/postgres`,
    start,
    shutDown,
    async destroy() {
      await shutDown('immediate');
      process.off('exit', abandon);
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
