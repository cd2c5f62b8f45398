import { onTestFinished, vi } from 'vitest';

/** Takes over `performance.now`, by which waits are measured, and gives the way to move it ahead. Timers run as ever. */
export function skipTime({ stopped = false } = {}) {
  const now = performance.now.bind(performance);
  // A whole number, so that skipped spans come out exact.
  const start = Math.ceil(now());
  let ahead = 0;
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => (stopped ? start : now()) + ahead);
  onTestFinished(() => spy.mockRestore());
  return (ms: number) => {
    ahead += ms;
  };
}
