import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { RebuildProgress } from '../api/runtime.js';
import { Failure } from '../decide/failure.js';
import type { Job } from '../jobs/job.js';
import { buildOf } from '../jobs/letters.js';
import type { Presence } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import { Conflict, StoreFailed } from '../stores/errors.js';
import { type Cursor, OWN } from '../stores/own-tables.js';
import { loadOne, scan } from '../stores/scan.js';
import { LARGEST_RUN } from '../transaction/retry.js';
import { transact } from '../transaction/transact.js';
import { ViewChanged } from '../transaction/transaction.js';
import type { Progress } from './follower.js';
import { Projector } from './projector.js';

/** Whoever needs a view catches it up first, so reading one does not depend on a started runtime. */
export class Views {
  readonly projectors = new Map<string, Projector>();

  constructor(
    private readonly services: Services,
    private readonly presence: Presence,
  ) {
    for (const [name, view] of services.catalog.views)
      this.projectors.set(name, new Projector(services, presence, view));
  }

  /**
   * Runs `work` once the views that these jobs read are whole and hold every fact up to `position`. Only this gives a
   * job the cursors that it needs to read a view. Its transaction checks them, and `work` runs again after a rebuild.
   */
  reading<T>(jobs: readonly Job[], position: number | 'head', work: () => Promise<T>): Promise<T> {
    return jobs.some(({ handler }) => handler.views.length > 0) ? this.catchUpAndRead(jobs, position, work) : work();
  }

  async rebuild(name: string, onProgress?: (progress: RebuildProgress) => void): Promise<void> {
    const projector = this.projector(name);
    const head = await this.empty(projector);
    const { build = 0 } = await this.catchUp(projector, head, (done) =>
      onProgress?.({ done: Math.min(done, head), total: head }),
    );
    // A fact that still fails has had its letter written again for the new build, so the older letters are settled.
    await this.removeLetters(name, ({ table, number }) => table === projector.key && number < build);
  }

  /** A view that has changed is built anew, so the letters of its earlier tables have nothing left to say. */
  async removeOutdatedLetters(): Promise<void> {
    for (const [name, { key }] of this.projectors) await this.removeLetters(name, ({ table }) => table !== key);
  }

  private async removeLetters(view: string, isSettled: (build: ReturnType<typeof buildOf>) => boolean): Promise<void> {
    for await (const rows of scan(this.services.store, OWN.letters, {
      where: { field: 'view', is: 'eq', value: view },
    })) {
      const keys = rows.map(({ key }) => key);
      await transact(this.services, async (transaction) => {
        transaction.wantAll(OWN.letters, keys);
        for (const key of keys) {
          const letter = await transaction.get(OWN.letters, key);
          if (letter && isSettled(buildOf(letter))) transaction.set(OWN.letters, key, undefined);
        }
      });
    }
  }

  private projector(name: string): Projector {
    return this.projectors.get(this.services.catalog.view(name).spec.name) as Projector;
  }

  private async catchUpAndRead<T>(jobs: readonly Job[], position: number | 'head', work: () => Promise<T>): Promise<T> {
    const names = new Set(jobs.flatMap(({ handler }) => handler.views));
    const facts = [...names].flatMap((name) => [...this.projector(name).view.projections.keys()]);
    const target = position === 'head' ? await this.services.head(facts) : position;
    for (;;) {
      const cursors = new Map<string, Cursor>();
      for (const name of names) cursors.set(name, await this.catchUp(this.projector(name), target));
      for (const job of jobs) job.views = cursors;
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof ViewChanged)) throw error;
        for (const name of names) this.projector(name).forget();
      }
    }
  }

  /** Gives the cursor of the build that is now whole. */
  private async catchUp(projector: Projector, position: number, onProgress?: (done: number) => void): Promise<Cursor> {
    const target = (): number => Math.max(position, projector.progress?.cursor.wholeAt ?? 0);
    for (let steps = 0; projector.isBehind(target()); steps++) {
      // A query in flight may finish its catch-up, but a long replay does not hold up `stop`.
      if (steps > 0 && this.services.stopping.aborted && projector.isBehind(target() - LARGEST_RUN * 10)) {
        throw new StoreFailed(`the runtime stopped before ${projector.label} was built`);
      }
      if (steps > 0) await yieldToEventLoop();
      const obstacle = await projector.step(target(), this.presence.lastSeen);
      onProgress?.(projector.progress?.position ?? 0);
      if (obstacle && projector.isBehind(target())) {
        throw obstacle instanceof Failure
          ? obstacle
          : new Failure('record-unreadable', `${projector.label} waits for newer code to project a fact`);
      }
    }
    return (projector.progress as Progress).cursor;
  }

  /** Starts a new build, and gives the position at which it will be whole. */
  private async empty(projector: Projector): Promise<number> {
    const { store } = this.services;
    const ref = { table: OWN.cursors, key: projector.key };
    for (;;) {
      const head = await this.services.head();
      try {
        await store.locked([ref], async (session) => {
          const stored = await loadOne(session, ref.table, ref.key);
          const value: Cursor = { position: 0, wholeAt: head, build: (stored?.value.build ?? 0) + 1 };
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
