import { setImmediate as breathe } from 'node:timers/promises';
import type { RebuildProgress } from '../api/runtime.js';
import { Failure } from '../decide/failure.js';
import type { Handler } from '../decide/handler.js';
import type { Letter } from '../jobs/letters.js';
import type { Presence } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import { Conflict, StoreFailed } from '../stores/errors.js';
import { type Cursor, OWN } from '../stores/own-tables.js';
import { ordered, scan } from '../stores/scan.js';
import { transact } from '../transaction/transact.js';
import { Projector } from './projector.js';
import { LARGEST_RUN } from './run-length.js';
import { type Builds, ViewRebuilt } from './view-builds.js';

const NO_BUILDS: Builds = [];

/** Whoever needs a view catches it up first, so reading one does not depend on a started runtime. */
export class Views {
  readonly projectors = new Map<string, Projector>();
  private readonly readBy = new WeakMap<Handler, readonly Projector[]>();

  constructor(
    private readonly services: Services,
    private readonly presence: Presence,
  ) {
    for (const [name, view] of services.catalog.views)
      this.projectors.set(name, new Projector(services, presence, view));
  }

  /**
   * Runs `work` once the views that these handlers read are whole and hold every fact up to `position`.
   * `work` ends its reading with `assertWhole`, and is run again if a rebuild came between.
   */
  reading<T>(
    handlers: readonly Handler[],
    position: number | 'head',
    work: (builds: Builds) => Promise<T>,
  ): Promise<T> {
    if (handlers.every((handler) => this.projectorsOf(handler).length === 0)) return work(NO_BUILDS);
    return this.readingFrom(new Set(handlers.flatMap((handler) => this.projectorsOf(handler))), position, work);
  }

  async rebuild(name: string, onProgress?: (progress: RebuildProgress) => void): Promise<void> {
    const projector = this.projector(name);
    const head = await this.empty(projector);
    await this.catchUp(projector, head, (done) => onProgress?.({ done: Math.min(done, head), total: head }));
    // What still fails has written its letter again, under the new build.
    const letters = ordered(OWN.letters, undefined, [{ field: 'view', is: 'eq', value: name }]);
    for await (const rows of scan(this.services.store, letters)) {
      await transact(this.services, async (transaction) => {
        for (const { key } of rows) transaction.want(transaction.entry(OWN.letters, key));
        for (const { key } of rows) {
          if ((await transaction.get<Letter>(OWN.letters, key))?.build !== projector.buildName)
            transaction.set(OWN.letters, key, undefined);
        }
      });
    }
  }

  private projector(name: string): Projector {
    return this.projectors.get(this.services.catalog.view(name).spec.name) as Projector;
  }

  private projectorsOf(handler: Handler): readonly Projector[] {
    let projectors = this.readBy.get(handler);
    if (!projectors) {
      const sources = handler.reads.map((read) => (read.kind === 'page' ? read.source : read));
      projectors = sources.flatMap((source) => ('view' in source ? [this.projector(source.view)] : []));
      this.readBy.set(handler, projectors);
    }
    return projectors;
  }

  private async readingFrom<T>(
    projectors: ReadonlySet<Projector>,
    position: number | 'head',
    work: (builds: Builds) => Promise<T>,
  ): Promise<T> {
    const target = position === 'head' ? await this.services.head() : position;
    for (;;) {
      const builds: Builds[number][] = [];
      for (const projector of projectors)
        builds.push({ cursor: projector.key, build: await this.catchUp(projector, target) });
      try {
        return await work(builds);
      } catch (error) {
        if (!(error instanceof ViewRebuilt)) throw error;
        for (const projector of projectors) projector.forget();
      }
    }
  }

  /** Gives the build that is now whole. */
  private async catchUp(projector: Projector, position: number, onProgress?: (done: number) => void): Promise<number> {
    const target = (): number => Math.max(position, projector.cursor.wholeAt ?? 0);
    for (let steps = 0; projector.position < target(); steps++) {
      // A query in flight may finish its catch-up, but a long replay does not hold up `stop`.
      if (this.services.stopping.aborted && target() - projector.position > LARGEST_RUN * 10 && steps > 0) {
        throw new StoreFailed(`the runtime stopped before ${projector.label} was built`);
      }
      if (steps > 0) await breathe();
      const obstacle = await projector.step(target(), this.presence.lastSeen);
      onProgress?.(Math.max(0, projector.position));
      if (obstacle && projector.position < target()) {
        throw obstacle instanceof Failure
          ? obstacle
          : new Failure('record-unreadable', `${projector.label} waits for newer code to project a fact`);
      }
    }
    return projector.cursor.build ?? 0;
  }

  /** Starts a new build, and gives the position at which it will be whole. */
  private async empty(projector: Projector): Promise<number> {
    const { store } = this.services;
    const ref = { table: OWN.cursors, key: projector.key };
    for (;;) {
      const head = await this.services.head();
      try {
        await store.locked([ref], async (session) => {
          const [stored] = await session.load([ref]);
          const value: Cursor = {
            position: 0,
            wholeAt: head,
            build: ((stored?.value as Cursor | undefined)?.build ?? 0) + 1,
          };
          await session.commit({
            records: [{ ...ref, expect: stored?.version ?? 0, action: 'write', value }],
            clear: [projector.view.table],
          });
        });
        projector.forget();
        return head;
      } catch (error) {
        if (!(error instanceof Conflict) || this.services.stopping.aborted) throw error;
      }
    }
  }
}
