import { once } from 'node:events';
import { basename, join } from 'node:path';
import { watch } from 'chokidar';
import { type Generation, Project } from './project.js';
import { isIgnored, requireSpecsFolder, SPECS } from './sources.js';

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
  const project = new Project(root);
  const specs = join(root, SPECS);
  const watcher = watch(specs, { ignoreInitial: true, ignored: (path) => isIgnored(basename(path)) });
  const watched = new Set<string>();
  let rounds = Promise.resolve();
  let queued = false;
  let timer: NodeJS.Timeout | undefined;

  const round = async (): Promise<void> => {
    queued = false;
    if (signal.aborted) return;
    try {
      const generation = project.generate();
      for (const path of project.modulePaths) {
        if (path.startsWith(`${SPECS}/`) || watched.has(path)) continue;
        watched.add(path);
        watcher.add(join(root, path));
      }
      await onGeneration(generation);
    } catch (error) {
      onError(error);
    }
  };
  const enqueue = (): void => {
    if (!queued) rounds = rounds.then(round);
    queued = true;
  };

  watcher.on('error', onError).on('all', () => {
    clearTimeout(timer);
    timer = setTimeout(enqueue, SETTLE_MS);
  });
  await new Promise<void>((ready) => watcher.once('ready', ready));
  enqueue();
  if (!signal.aborted) await once(signal, 'abort');
  clearTimeout(timer);
  await Promise.all([watcher.close(), rounds]);
}
