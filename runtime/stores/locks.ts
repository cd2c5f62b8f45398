import { backoffMs } from '../support/backoff.js';
import type { Lock } from './store.js';

/** A lock that could not be found cannot be watched, so the work is tried again after a pause. */
const UNKNOWN_LOCK_PAUSE = { baseMs: 5, maxMs: 500 };

/** Calls `wake` once all of the locks have been released, unless the function that it returns is called first. */
export function whenUnlocked(locks: readonly Lock[], patience: number, wake: () => void): () => void {
  if (locks.every(({ isReleased }) => isReleased)) {
    const timer = setTimeout(wake, locks.length > 0 ? 0 : backoffMs(UNKNOWN_LOCK_PAUSE, patience + 1));
    return () => clearTimeout(timer);
  }
  const held = locks.filter(({ isReleased }) => !isReleased);
  let left = held.length;
  const count = (): void => {
    if (--left === 0) wake();
  };
  for (const { waiters } of held) waiters.add(count);
  return () => {
    for (const { waiters } of held) waiters.delete(count);
  };
}
