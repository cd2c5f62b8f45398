import type { Runtime, RuntimeOptions } from '../api/runtime.js';
import { Failure } from '../decide/failure.js';
import { isKey, storableKey } from '../decide/keys.js';
import { readStored } from '../decide/upgrade.js';
import { discardLetter, getLetter, listLetters, retryUnhandled } from '../operations/dead-letters.js';
import { dropUnused } from '../operations/drop-unused.js';
import { prune } from '../operations/prune.js';
import { Retries } from '../operations/retries.js';
import { status } from '../operations/status.js';
import { traceTree } from '../operations/trace-tree.js';
import type { Api } from '../spec/registry.js';
import { plain } from '../support/objects.js';
import { InFlight } from '../support/waiting.js';
import { Background } from './background.js';
import { drain } from './drain.js';
import { Engine, type Origin } from './engine.js';
import { readiness } from './readiness.js';

async function readRecord({ services }: Engine, collection: string, key: string | number): Promise<unknown> {
  const { table, lineage } = services.catalog.collection(collection);
  if (!isKey(key)) throw new TypeError(`A key of ${collection} must be a string.`);
  const [stored] = await services.store.load([{ table, key: storableKey(String(key), 'the key') }]);
  return stored ? plain(readStored(lineage, stored.shapeVersion, stored.value, 'drop')) : null;
}

export function runtimeOf(engine: Engine): Runtime {
  const { services, dispatcher, delivery } = engine;
  const inFlight = new InFlight();
  const retries = new Retries(delivery);
  let background: Background | undefined;
  let resumed: Promise<void> | undefined;
  let stopped: Promise<void> | undefined;

  /** An operation that throws, unlike `dispatch` and `query`. */
  function use<T>(work: () => Promise<T>, opening = engine.opening()): Promise<T> {
    const result = (opening ? opening.then(work) : work()).catch((error: unknown) => {
      throw error instanceof Failure
        ? Object.assign(new Error(`${error.code}: ${error.cause}`), { code: error.code })
        : error;
    });
    // Tracking a promise counts as handling it, so the caller gets another, whose rejection is theirs to handle.
    return inFlight.track(result).then();
  }

  /** Runs once, before this process first delivers. */
  function resume(): Promise<void> {
    resumed ??= retryUnhandled(delivery).catch((error: unknown) => {
      resumed = undefined;
      throw error;
    });
    return resumed;
  }

  async function stop(): Promise<void> {
    engine.halt();
    await Promise.all([inFlight.settled(), background?.stopped()]);
    await Promise.all(engine.tasks.running.values());
    await engine.close();
  }

  return {
    registry: services.catalog.registry,
    dispatch: (type, input, options) => inFlight.track(dispatcher.answer({ kind: 'command', type, input, options })),
    query: (type, input, options) => inFlight.track(dispatcher.answer({ kind: 'query', type, input, options })),
    read: (collection, key) => use(() => readRecord(engine, collection, key)),
    start: () =>
      use(async () => {
        await resume();
        if (services.stopping.aborted) return;
        if (!background) {
          background = new Background(engine);
          background.start();
        }
        await engine.build().catch((error: unknown) => (services.stopping.aborted ? undefined : Promise.reject(error)));
      }),
    drain: () => use(() => resume().then(() => drain(engine, () => !background))),
    status: () => use(() => status(delivery)),
    ready: readiness(engine, use),
    deadLetters: {
      list: (options) => use(() => listLetters(delivery, options)),
      get: (id) => use(() => getLetter(delivery, id)),
      retry: (id) => use(() => retries.retry(id)),
      discard: (id) => use(() => discardLetter(delivery, id)),
    },
    migrate: ({ prune: pruning, onPruned, onProgress } = {}) =>
      use(
        async () =>
          pruning ? dropUnused(services, engine.presence).then((dropped) => onPruned?.(dropped)) : undefined,
        services.stopping.aborted ? engine.opening() : engine.migrate('deploy', true, onProgress),
      ),
    rebuild: (view, options) =>
      use(() => engine.views.rebuild(view, (done, total) => options?.onProgress?.({ done, total }))),
    trace: (id) => use(() => traceTree(services, id)),
    prune: () => use(() => prune(services, services.clock())),
    stop() {
      stopped ??= stop();
      return stopped;
    },
  };
}

/** For the `atlas` command, which knows what code it runs. */
export function createRuntimeFrom(origin: Origin, options: RuntimeOptions): Runtime {
  return runtimeOf(new Engine(options, origin));
}

export function createRuntime<A extends Api>(options: RuntimeOptions<A>): Runtime<A> {
  // The cast is sound, since the registry's validators check every value against these types.
  return runtimeOf(new Engine(options)) as Runtime<A>;
}
