import { once } from 'node:events';
import { createRuntime } from '../engine/create-runtime.js';
import type { Handler } from '../http/index.js';
import { pathOf } from '../http/route.js';
import { oneLine } from '../support/text.js';
import { Misuse } from '../terminal/errors.js';
import type { Invocation } from '../terminal/invocation.js';
import { type Application, STALE } from './application.js';
import { parseOrigins } from './cors.js';
import { databaseOf, explained } from './database.js';
import { type Listener, LOOPBACK, listen } from './listener.js';
import { JsonLog, rounded } from './log.js';
import { apiHandler, CONSUMERS_ONLY, withProbes } from './routes.js';
import { DEFAULT_PORT, type ServeOptions } from './settings.js';
import { byBearer, tokenVerifier } from './tokens.js';

const GRACE_MS = 20_000;
const LONGEST_LOGGED_PATH = 200;
const ANONYMOUS = 'every caller is anonymous, as neither ATLAS_JWT_SECRET nor ATLAS_JWKS_URL is set';

/** Headers, bodies and query strings are left out: any of them may hold a secret. */
function logged(handler: Handler, log: JsonLog): Handler {
  if (!log.shows('info')) return handler;
  return async (request) => {
    const startedAt = performance.now();
    const response = await handler(request);
    log.write('info', 'request', {
      method: request.method,
      path: oneLine(pathOf(request), LONGEST_LOGGED_PATH),
      status: response.status,
      durationMs: rounded(performance.now() - startedAt),
    });
    return response;
  };
}

export async function serve(
  { root, terminal }: Invocation,
  application: Application,
  options: ServeOptions,
): Promise<void> {
  const { only, migrate, host = LOOPBACK, port, maxBodyBytes, maxInFlight, taskConcurrency } = options;
  const log = new JsonLog(terminal.stdout, options.logLevel ?? 'info');
  const origins = parseOrigins(options.cors);
  const database = databaseOf(root, terminal.env);
  if (only && database.isEmbedded)
    throw new Misuse('--only needs PostgreSQL: the embedded database serves one process', 'Set DATABASE_URL.');
  if (await application.isStale()) log.write('warn', STALE);
  const registry = await application.loadRegistry();
  const verify = tokenVerifier(terminal.env, registry.actor, log.entry);
  if (database.isEmbedded) log.write('warn', `using ${database.description}`);
  if (!verify && only !== 'consumers') log.write('warn', ANONYMOUS);

  const stopping = terminal.interruption();
  const store = database.open();
  const runtime = createRuntime({ registry, store, migrate, taskConcurrency, log: log.entry, onTrace: log.trace });
  const authenticate = verify ? byBearer(verify) : (): null => null;
  let started = false;
  let listener: Listener | undefined;
  try {
    const api: Handler =
      only === 'consumers'
        ? async () => CONSUMERS_ONLY.response()
        : apiHandler({ runtime, authenticate, maxBodyBytes, maxInFlight }, log.entry);
    // Before migrating, so that /health answers during a long migration. A worker has a port only if given one.
    if (only !== 'consumers' || port !== undefined) {
      const handler = withProbes(logged(api, log), runtime, () => started && !stopping.aborted);
      listener = await listen(handler, { host, port: port ?? DEFAULT_PORT, origins, graceMs: GRACE_MS });
    }
    // Any first use migrates, or with --no-migrate checks that it has been done.
    await explained<unknown>(database, only === 'http' ? runtime.deadLetters.list({ limit: 0 }) : runtime.start());
    started = true;
    const about = {
      url: listener?.url,
      port: listener?.port,
      runs: only ?? 'http and consumers',
      database: database.description,
    };
    log.always('info', listener ? 'listening' : 'started', about);
    if (!stopping.aborted) await once(stopping, 'abort');
    log.always('info', 'stopping');
  } finally {
    await listener?.close();
    await runtime.stop();
  }
  log.always('info', 'stopped');
}
