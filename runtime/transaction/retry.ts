import { setTimeout as sleep } from 'node:timers/promises';
import { StoreFailed } from '../stores/errors.js';
import { backoffMs } from '../support/waiting.js';

/** Together, up to about five seconds of waiting. */
const TRIES = 8;
const BETWEEN_TRIES = { baseMs: 50, maxMs: 2000 };

/** Tries again through a cut connection or a short outage. `work` must be safe to repeat after an unknown outcome. */
export async function retryThroughOutage<T>(stopping: AbortSignal, work: (tries: number) => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work(tries);
    } catch (error) {
      if (!(error instanceof StoreFailed) || error.timedOut || tries === TRIES || stopping.aborted) throw error;
      await sleep(backoffMs(BETWEEN_TRIES, tries));
    }
  }
}
