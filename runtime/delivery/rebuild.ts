// Fills a view's other table while the one in use answers, and then swaps their cursors.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Presence } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import { clearRows } from '../stores/clear.js';
import { Conflict, StoreFailed } from '../stores/errors.js';
import { type Cursor, OWN } from '../stores/own-tables.js';
import { loadOne } from '../stores/scan.js';
import type { Stored } from '../stores/store.js';
import { tableOfBuild, twinName, type ViewTable } from '../stores/table.js';
import { transact } from '../transaction/transact.js';
import { Projector, stepTowards } from './projector.js';

/** Empties a table, for as long as the cursor that says what it is for stays as it was `seen`. Gives whether it did. */
async function clear(
  services: Services,
  table: ViewTable,
  cursorKey: string,
  seen: Stored | undefined,
): Promise<boolean> {
  const { store, stopping } = services;
  const records = [{ table: OWN.cursors, key: cursorKey, expect: seen?.version ?? 0, action: 'check' }] as const;
  try {
    for await (const _ of clearRows(store, table, [], records)) if (stopping.aborted) return false;
    return true;
  } catch (error) {
    if (error instanceof Conflict) return false;
    throw error;
  }
}

/** Gives each new view its cursor. A pruning that was cut short may have left rows in a table that has none. */
export async function createViews(services: Services, projectors: Iterable<Projector>): Promise<void> {
  for (const { key, view, isRelay } of projectors) {
    while (!(await loadOne(services.store, OWN.cursors, key)) && !services.stopping.aborted) {
      if (!isRelay && !(await clear(services, view.table, key, undefined))) continue;
      const cursor = { position: 0, build: 1, wholeAt: await services.head(), ...(isRelay && { isRelay }) };
      await transact(services, async (transaction) => {
        if (!(await transaction.get(OWN.cursors, key))) transaction.set(OWN.cursors, key, cursor);
      });
    }
  }
}

/** Any number of processes may rebuild at once. The latest starts again from the first fact, and the others help it. */
export class Rebuild {
  private readonly spare: Projector;

  constructor(
    private readonly services: Services,
    private readonly presence: Presence,
    private readonly live: Projector,
    /** Brings the table in use up to a position. */
    private readonly catchUp: (position: number) => Promise<unknown>,
  ) {
    this.spare = new Projector(services, presence, live.view, twinName(live.key));
  }

  /** Gives the number of the build that is then in use. */
  async run(onProgress: (done: number, total: number) => void): Promise<number> {
    const { services, live, spare } = this;
    const build = await this.change((inUse, other) => {
      const next = Math.max((inUse.build ?? 1) + 1, (other?.build ?? 0) + 2);
      return { spare: { position: 0, build: next }, result: next };
    });
    for (let passes = 0; ; await yieldToEventLoop()) {
      if (services.stopping.aborted) throw new StoreFailed(`the runtime stopped before ${live.label} was rebuilt`);
      const stored = (await loadOne(services.store, OWN.cursors, spare.key)) as Stored<Cursor>;
      const inUse = (await loadOne(services.store, OWN.cursors, live.key))?.value.build ?? 1;
      const table = tableOfBuild(live.view.table, stored.value.build);
      if (inUse >= build) {
        live.forget();
        if (!stored.value.filling) await clear(services, table, spare.key, stored);
        return inUse;
      }
      if (!stored.value.filling) {
        if (await clear(services, table, spare.key, stored)) await this.startFilling(stored.value);
        continue;
      }
      // The table in use goes first, so that the dead letter of a fact that fails in both is the new build's.
      const head = await services.head();
      await this.catchUp(head);
      const reached = await this.fill(head, onProgress);
      // The second pass takes the facts that came during the first, so that readers need not.
      if (reached && ++passes > 1) await this.swap(stored.value, head);
    }
  }

  /** Gives false if another process restarted or finished the rebuild meanwhile. */
  private async fill(head: number, onProgress: (done: number, total: number) => void): Promise<boolean> {
    const { spare } = this;
    for (spare.forget(); spare.isBehind(head); await yieldToEventLoop()) {
      if (this.services.stopping.aborted) return false;
      await stepTowards(spare, head, this.presence);
      if (spare.progress?.cursor.filling !== true) return false;
      onProgress(Math.min(spare.progress.position, head), head);
    }
    return true;
  }

  private startFilling({ build }: Cursor): Promise<void> {
    return this.change((_inUse, other) => ({
      spare: other && other.build === build && !other.filling ? { ...other, filling: true } : other,
      result: undefined,
    }));
  }

  private swap({ build }: Cursor, position: number): Promise<void> {
    return this.change((inUse, other) => {
      if (!other?.filling || other.build !== build) return { spare: other, result: undefined };
      const { filling: _, ...cursor } = this.spare.moved(other, Math.max(other.position, position));
      // No reader may see less than the old table has shown.
      return {
        live: { ...cursor, wholeAt: inUse.position },
        spare: { position: 0, build: inUse.build },
        result: undefined,
      };
    });
  }

  private change<T>(
    decide: (inUse: Cursor, other: Cursor | undefined) => { live?: Cursor; spare: Cursor | undefined; result: T },
  ): Promise<T> {
    return transact(this.services, async (transaction) => {
      transaction.wantAll(OWN.cursors, [this.live.key, this.spare.key]);
      const inUse = (await transaction.get(OWN.cursors, this.live.key)) as Cursor;
      const other = await transaction.get(OWN.cursors, this.spare.key);
      const { live, spare, result } = decide(inUse, other);
      if (live) transaction.set(OWN.cursors, this.live.key, live);
      if (spare !== other) transaction.set(OWN.cursors, this.spare.key, spare);
      return result;
    });
  }
}
