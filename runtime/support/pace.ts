import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

/** Other work gets a turn after this much of users' code. */
const SLICE_MS = 5;
/** A batch takes no more jobs once its own have run for this long. */
const BUDGET_MS = 50;

/** Keeps a long row of users' functions from holding up the process, or the commit of those that came first. */
export class Pace {
  private spentMs = 0;
  private pausedAtMs = 0;

  get isSpent(): boolean {
    return this.spentMs > BUDGET_MS;
  }

  /** Counts the time since `performance.now()` gave `startedAt`, and returns it. */
  spendSince(startedAt: number): number {
    const ms = performance.now() - startedAt;
    this.spentMs += ms;
    return ms;
  }

  /** Undefined if no pause is due, which saves the caller an `await`. */
  pause(): Promise<void> | undefined {
    if (this.spentMs - this.pausedAtMs < SLICE_MS) return undefined;
    this.pausedAtMs = this.spentMs;
    return yieldToEventLoop();
  }
}
