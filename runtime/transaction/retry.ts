// Trying again when the store fails, refuses a value or runs out of time. Conflicts are retried in transact.ts.
import { setTimeout as sleep } from 'node:timers/promises';
import { Conflict, StoreFailed, StoreRejected } from '../stores/errors.js';
import type { RecordChange, Store } from '../stores/store.js';
import { backoffMs } from '../support/backoff.js';

/** Together, up to about five seconds of waiting. */
const OUTAGE = { tries: 8, baseMs: 50, maxMs: 2000 };
export const LARGEST_RUN = 1000;

/** Tries again through a cut connection or a short outage. `work` must be safe to repeat after an unknown outcome. */
export async function retryThroughOutage<T>(stopping: AbortSignal, work: (tries: number) => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work(tries);
    } catch (error) {
      if (!(error instanceof StoreFailed) || error.timedOut || tries === OUTAGE.tries || stopping.aborted) throw error;
      await sleep(backoffMs(OUTAGE, tries));
    }
  }
}

/** For housekeeping, which the next round repeats. Gives false if one of the records has changed, and then does nothing. */
export async function commitUnlessChanged(store: Store, records: readonly RecordChange[]): Promise<boolean> {
  try {
    if (records.length > 0) await store.commit({ records });
    return true;
  } catch (error) {
    if (error instanceof Conflict) return false;
    throw error;
  }
}

/**
 * When the database refuses a batch for one of its values, it does not say whose. So this commits only the first half,
 * or the first half of that, until a part gets through or the first item alone is refused. The rest is left to the caller.
 */
export async function commitOrHalve<T>(
  size: number,
  commitFirst: (count: number) => Promise<T>,
  refuseFirst: (error: StoreRejected) => T | Promise<T>,
): Promise<T> {
  for (let count = size; ; count >>= 1) {
    try {
      return await commitFirst(count);
    } catch (error) {
      if (!(error instanceof StoreRejected)) throw error;
      if (count <= 1) return refuseFirst(error);
    }
  }
}

/** How many messages to take at once. A run that timed out would do so again at the same length, so the next is shorter. */
export class RunLength {
  private length = LARGEST_RUN;

  shortenTo(length: number): void {
    this.length = Math.min(this.length, length);
  }

  async run<T>(work: (length: number) => Promise<T>): Promise<T> {
    try {
      const result = await work(this.length);
      this.length = Math.min(LARGEST_RUN, Math.ceil(this.length * 1.25));
      return result;
    } catch (error) {
      if (error instanceof StoreFailed && error.timedOut) this.length = Math.ceil(this.length / 8);
      throw error;
    }
  }
}
