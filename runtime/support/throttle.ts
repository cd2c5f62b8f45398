/** Lets a few events through at once, and after those one in each interval. */
export class Throttle {
  private nextAt = -Infinity;

  constructor(
    private readonly burst: number,
    private readonly everyMs: number,
  ) {}

  /** Counts an event, and gives how long it has to wait. */
  take(): number {
    const now = performance.now();
    this.nextAt = Math.max(this.nextAt, now - this.burst * this.everyMs) + this.everyMs;
    return Math.max(0, this.nextAt - now);
  }
}
