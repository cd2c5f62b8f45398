// A process that holds one version of the project's code: Node cannot unload a module.

import { messageOf, type Registry, UserError } from '../../runtime/spec-entry.js';
import {
  apiHandler,
  byBearer,
  createRuntime,
  type Database,
  databaseOf,
  EMBEDDED_FOLDER,
  explained,
  LOOPBACK,
  type LogEntry,
  listen,
  tokenVerifier,
  UnreadableStore,
  withProbes,
} from '../../runtime/tools-entry.js';
import { loadRegistry } from '../project/user-code.js';
import { localOnly, namesOrTokens } from './access.js';
import type { News, Order, Reply } from './messages.js';

interface Loaded {
  readonly registry: Registry;
  readonly database: Database;
  readonly origins: readonly string[];
}

const GRACE_MS = 2000;

let loaded: Loaded;
let closers: (() => Promise<void>)[] = [];

function tell(message: Reply | News): void {
  // With a callback, a closed channel is not an uncaught error.
  process.send?.(message, undefined, undefined, () => {});
}

function log(entry: LogEntry): void {
  tell({ kind: 'log', entry });
}

function waysOn({ isEmbedded }: Database): string {
  const afresh = isEmbedded ? `stop atlas dev and delete ${EMBEDDED_FOLDER}/` : 'set ATLAS_SCHEMA to a new name';
  return `The data is untouched. Change the spec as it says, or undo the edit. To start with no data, ${afresh}.`;
}

async function open({ registry, database, origins }: Loaded): Promise<number> {
  const authenticate = byBearer(namesOrTokens(tokenVerifier(process.env, registry.actor, log)));
  const store = database.open();
  const runtime = createRuntime({ registry, store, log, onTrace: (entry) => tell({ kind: 'trace', entry }) });
  closers = [runtime.stop];
  await explained(database, runtime.start()).catch((error: unknown) => {
    throw error instanceof UnreadableStore ? new UserError(error.message, waysOn(database)) : error;
  });
  const handler = withProbes(apiHandler({ runtime, authenticate }, log), runtime, () => true);
  const listener = await listen(localOnly(handler, origins), { host: LOOPBACK, port: 0, origins, graceMs: GRACE_MS });
  closers.unshift(listener.close);
  return listener.port;
}

async function close(): Promise<void> {
  for (const closer of closers.splice(0)) await closer();
}

async function obey(order: Order): Promise<Reply> {
  try {
    if (order.kind === 'open') return { kind: 'done', port: await open(loaded) };
    if (order.kind === 'load') {
      const { root, origins } = order;
      loaded = { registry: await loadRegistry(root), database: databaseOf(root, process.env), origins };
    } else await close();
    return { kind: 'done' };
  } catch (error) {
    await close();
    return { kind: 'failed', message: messageOf(error), help: error instanceof UserError ? error.help : undefined };
  }
}

process.on('message', (order: Order) => void obey(order).then(tell));
// Ctrl-C reaches the whole process group, and `atlas dev` then closes this process in good order.
process.on('SIGINT', () => {});
process.on('disconnect', () => void close().finally(() => process.exit()));
