import { once } from 'node:events';
import { basename, join } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { isIgnored, requireSpecsFolder, SPECS } from '../files/sources.js';
import { type Generation, Project } from './project.js';
import { SqlCheck } from './specs.js';

export interface WatchOptions {
  /** Ends the watch. */
  readonly signal: AbortSignal;
  /** Called at the start and after each change. The next round waits for it. */
  onGeneration(generation: Generation): void | Promise<void>;
  /** Called with what a round threw. The watch goes on. */
  onError(error: unknown): void;
}

/** An editor's save is often several events, and the file is empty between them. */
const SETTLE_MS = 25;

/** Generates now, and again whenever a file under `specs/`, or one that a module imports, changes. */
export async function watchProject(root: string, { signal, onGeneration, onError }: WatchOptions): Promise<void> {
  requireSpecsFolder(root);
  const sql = new SqlCheck(root);
  const project = new Project(root, sql);
  const watchers: FSWatcher[] = [];
  const watchedHelpers = new Set<string>();
  let rounds = Promise.resolve();
  let queued = false;
  let timer: NodeJS.Timeout | undefined;

  function startWatching(paths: readonly string[]): Promise<void> {
    const watcher = watch(
      paths.map((path) => join(root, path)),
      { ignoreInitial: true, ignored: (path) => path.length > root.length && isIgnored(basename(path)) },
    );
    watchers.push(watcher);
    watcher.on('error', onError).on('all', () => {
      clearTimeout(timer);
      timer = setTimeout(enqueue, SETTLE_MS);
    });
    return new Promise((ready) => watcher.once('ready', ready));
  }

  async function generate(): Promise<Generation> {
    const generation = await project.generate();
    const helpers = project.modulePaths.filter((path) => !path.startsWith(`${SPECS}/`) && !watchedHelpers.has(path));
    if (helpers.length === 0) return generation;
    for (const path of helpers) watchedHelpers.add(path);
    await startWatching(helpers);
    // A helper may have been saved between the check and the start of its watcher, so the work is done again.
    const again = await generate();
    const changes = new Map([...again.changes, ...generation.changes].map((change) => [change.path, change]));
    return { ...again, changes: [...changes.values()], scaffolded: [...generation.scaffolded, ...again.scaffolded] };
  }

  function enqueue(): void {
    if (queued) return;
    queued = true;
    rounds = rounds
      .then(async () => {
        queued = false;
        if (!signal.aborted) await onGeneration(await generate());
      })
      .catch(onError);
  }

  await startWatching([SPECS]);
  enqueue();
  if (!signal.aborted) await once(signal, 'abort');
  await rounds;
  await Promise.all([sql, ...watchers].map((each) => each.close()));
  clearTimeout(timer);
}
