// Finds due tasks through the index on type and time, so that no type's backlog is read to get to another's.
import type { Services } from '../services/services.js';
import { OWN, type PendingTask } from '../stores/own-tables.js';
import type { Condition, Stored } from '../stores/store.js';

/** Several types with few tasks are found by one statement. */
const HEADS_AT_ONCE = 8;
const BY_TIME = [{ field: 'dueAt' }, { field: OWN.tasks.keyField }];

type Place = readonly [dueAt: number, key: string];

function isBefore(a: Place, b: Place): boolean {
  return a[0] < b[0] || (a[0] === b[0] && a[1] < b[1]);
}

export class TaskQueue {
  /** By type: the last task that this process could not run, and when it may go back to those up to there. */
  private readonly passed = new Map<string, { readonly place: Place; readonly until: number }>();

  constructor(private readonly services: Services) {}

  /** Each type that has tasks, also one that this code lacks, with the time at which its first is due. */
  async heads(): Promise<Map<string, number>> {
    const heads = new Map<string, number>();
    for (let last: string | undefined = ''; last !== undefined; ) {
      const where: Condition[] = [{ field: 'type', is: 'gt', value: last }];
      const order = [{ field: 'type' }, ...BY_TIME];
      const { rows } = await this.services.store.page({ table: OWN.tasks, where, order, limit: HEADS_AT_ONCE });
      last = undefined;
      for (const { value } of rows as readonly Stored<PendingTask>[]) {
        last = value.message.type;
        if (!heads.has(last)) heads.set(last, value.dueAt);
      }
    }
    return heads;
  }

  /** The due tasks of a type, oldest first and `limit` at a time. It ends with the time at which the next is due. */
  async *due(type: string, limit: number): AsyncGenerator<Stored<PendingTask>, number> {
    const passed = this.passed.get(type);
    const next = yield* this.dueAfter(type, passed?.place, limit);
    // It goes back only from the end, so that tasks which must wait keep none behind them from its turn.
    if (!passed || passed.until > performance.now()) return next;
    this.passed.delete(type);
    return yield* this.dueAfter(type, undefined, limit);
  }

  /** Leaves a task alone for a while or, with `wholeType`, all of its type. */
  pass({ key, value }: Stored<PendingTask>, forMs: number, wholeType = false): void {
    const earlier = this.passed.get(value.message.type);
    const place: Place = [wholeType ? Number.MAX_SAFE_INTEGER : value.dueAt, key];
    this.passed.set(value.message.type, {
      place: earlier && isBefore(place, earlier.place) ? earlier.place : place,
      until: Math.min(earlier?.until ?? Infinity, performance.now() + forMs),
    });
  }

  /** The tasks of a type that are due after a time. */
  async *later(type: string, time: number): AsyncGenerator<readonly Stored<PendingTask>[]> {
    yield* this.pages(type, [time, ''], 200);
  }

  private async *dueAfter(
    type: string,
    after: Place | undefined,
    limit: number,
  ): AsyncGenerator<Stored<PendingTask>, number> {
    for await (const rows of this.pages(type, after, limit)) {
      for (const stored of rows) {
        if (stored.value.dueAt > this.services.clock()) return stored.value.dueAt;
        yield stored;
      }
    }
    return Infinity;
  }

  private async *pages(
    type: string,
    from: Place | undefined,
    limit: number,
  ): AsyncGenerator<readonly Stored<PendingTask>[]> {
    const query = {
      table: OWN.tasks,
      where: [{ field: 'type', is: 'eq', value: type }],
      order: BY_TIME,
      limit,
    } as const;
    for (let after = from; ; ) {
      const rows = (await this.services.store.page({ ...query, after })).rows as readonly Stored<PendingTask>[];
      const last = rows.at(-1);
      if (!last) return;
      yield rows;
      after = [last.value.dueAt, last.key];
    }
  }
}
