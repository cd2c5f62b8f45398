// The client bundles this file for browsers, so it imports nothing.
export interface Backoff {
  readonly baseMs: number;
  readonly maxMs: number;
}

/** Exponential, and random in its upper half, so that rivals drift apart. The first failure is number 1. */
export function backoffMs({ baseMs, maxMs }: Backoff, failures: number): number {
  return Math.min(maxMs, baseMs * 2 ** Math.min(failures - 1, 30)) * (0.5 + Math.random() / 2);
}
