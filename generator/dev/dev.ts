import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer, type Socket } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { DEFAULT_PORT, type DevOptions, type Invocation, Misuse, oneLine } from '../../runtime/spec-entry.js';
import {
  ANY_ORIGIN,
  bind,
  databaseOf,
  type Listener,
  LOOPBACK,
  parseOrigins,
  Refusal,
  tokenVerifier,
} from '../../runtime/tools-entry.js';
import { hasErrors } from '../diagnostics/diagnostic.js';
import { reportError, reportGeneration } from '../project/report.js';
import { watchProject } from '../project/watch.js';
import { TracePrinter } from './traces.js';
import { Versions } from './versions.js';

const NOTHING_RUNS = new Refusal('unavailable', 'the project is not running; the terminal of atlas dev says why');

/**
 * Keeps the port open across reloads, and passes each connection to the running version. `target` gives that version's
 * port, if there is one, and waits while a reload is under way.
 */
async function openProxy(port: number, target: () => Promise<number | undefined>): Promise<Listener> {
  const fallback = createHttpServer(getRequestListener(() => NOTHING_RUNS.response({ connection: 'close' })));
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, async (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => {});
    const workerPort = await target();
    if (socket.destroyed) return;
    if (workerPort === undefined) return void fallback.emit('connection', socket);
    const worker = connect({ host: LOOPBACK, port: workerPort, noDelay: true });
    worker.on('error', () => {}).on('close', () => socket.destroySoon());
    socket.on('close', () => worker.destroy());
    socket.pipe(worker).pipe(socket);
  });
  return {
    ...(await bind(server, { host: LOOPBACK, port })),
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}

function greeting({ colours: { bold, green, dim } }: Invocation, url: string, database: string): string {
  return [
    `${green('Serving')} ${bold(url)} on ${database}.`,
    dim("To act as anyone, name them in place of a token: -H 'Authorization: Bearer ada', or 'Bearer grace:admin'."),
  ].join('\n');
}

export async function dev(invocation: Invocation, { port = DEFAULT_PORT, cors }: DevOptions): Promise<void> {
  const { root, terminal, colours } = invocation;
  const origins = parseOrigins(cors);
  if (origins.includes(ANY_ORIGIN))
    throw new Misuse('atlas dev cannot allow every origin: any web page could act as any user', 'List the origins.');
  // Saving a file cannot fix a bad environment variable, so the environment is checked once, here.
  const database = databaseOf(root, terminal.env);
  tokenVerifier(terminal.env, undefined, () => {});

  const traces = new TracePrinter(invocation.print, colours);
  const versions = new Versions(invocation, origins, ({ kind, entry }) => {
    if (kind === 'trace') return traces.add(entry);
    // A task's failed attempt is already printed in its trace.
    if (entry.details?.attempt !== undefined) return;
    const details = entry.details ? ` ${JSON.stringify(entry.details)}` : '';
    invocation.warn(`${invocation.errorColours.yellow(entry.level)}: ${oneLine(entry.message + details)}`);
  });
  const proxy = await openProxy(port, () => versions.port());
  const signal = terminal.interruption();
  signal.addEventListener('abort', () => versions.interrupt());
  const waiting = (): void => {
    const state = versions.isRunning ? 'The last working version is still being served.' : 'Nothing is being served.';
    invocation.print(colours.yellow(`${state} Waiting for the next save.`));
  };
  let greeted = false;
  try {
    await watchProject(root, {
      signal,
      async onGeneration(generation) {
        const startedAt = performance.now() - generation.durationMs;
        traces.flush();
        reportGeneration(invocation, generation);
        if (hasErrors(generation.diagnostics)) return waiting();
        await versions.reload();
        const reloaded = `${colours.green('Reloaded')} in ${((performance.now() - startedAt) / 1000).toFixed(1)} s.`;
        invocation.print(greeted ? reloaded : greeting(invocation, proxy.url, database.description));
        greeted = true;
      },
      onError(error) {
        if (signal.aborted) return;
        reportError(invocation, error);
        waiting();
      },
    });
  } finally {
    await versions.stop();
    await proxy.close();
    traces.flush();
  }
}
