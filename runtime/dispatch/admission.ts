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
  private refusedAt = -Infinity;

  constructor(private readonly timeoutMs: number) {}

  hasRoom(length: number): boolean {
    if (length === 0) this.forgetIfCalm();
    if (length >= this.limit) this.refusedAt = performance.now();
    return length < this.limit;
  }

  /** `count` have had their turn, and `left` still wait. */
  moved(count: number, left: number): void {
    if (left === 0) this.forgetIfCalm();
    if (left === 0 && this.standingSince === undefined) return;
    const now = performance.now();
    if (left === 0) {
      // It ran dry though calls were just refused. So the limit was too low, but the overload is not over.
      if (count > 0) this.limit *= 2;
      [this.countingSince, this.served] = [now, count];
      return;
    }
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

  private forgetIfCalm(): void {
    if (this.standingSince === undefined || performance.now() - this.refusedAt < this.timeoutMs / 2) return;
    this.limit = Infinity;
    this.standingSince = undefined;
  }
}
