/** A line this short is never full, however slowly it has just moved. */
const SHORTEST_LIMIT = 64;

/**
 * Judges by waiting time whether a line can take one more. It learns how fast the line moves only while there is one,
 * so all that arrives in one go is let in. A wait of half the time limit is accepted at first, since a burst will pass.
 * A line that has stood for the whole time limit is overload, and is kept to a tenth of it.
 */
export class Admission {
  private limit = Infinity;
  private standingSince: number | undefined;
  private countingSince = 0;
  private served = 0;

  constructor(private readonly timeoutMs: number) {}

  hasRoom(length: number): boolean {
    return length < this.limit;
  }

  /** `count` have had their turn, and `left` still wait. */
  moved(count: number, left: number): void {
    if (left === 0) {
      this.limit = Infinity;
      this.standingSince = undefined;
      return;
    }
    const now = performance.now();
    if (this.standingSince === undefined) [this.standingSince, this.countingSince, this.served] = [now, now, 0];
    const elapsed = now - this.countingSince;
    if (elapsed >= this.timeoutMs / 10) {
      const longestWaitMs = this.timeoutMs / (now - this.standingSince < this.timeoutMs ? 2 : 10);
      this.limit = Math.max(SHORTEST_LIMIT, (this.served / elapsed) * longestWaitMs);
      [this.countingSince, this.served] = [now, 0];
    }
    this.served += count;
  }

  /** So many did not get their turn after all. */
  returned(count: number): void {
    this.served -= count;
  }
}
