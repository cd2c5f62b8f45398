// A process's clock can be wrong, and what it does meanwhile cannot be undone. So it is held against two others: the
// database's, and the monotonic one, which shows which of the two has jumped.
import type { LogEntry } from '../api/runtime.js';

/** Clocks that differ by less agree. Two processes then differ by less than the margin of a task's lease. */
export const CLOCK_TOLERANCE_MS = 2000;

/** Whose time is used: that of `both`, since they agree; the `database`'s; or, after that one has jumped, the `process`'s. */
type Source = 'both' | 'database' | 'process';

const NEWS: Readonly<Record<Source, string>> = {
  both: "this process's clock agrees with the database's again",
  database: "this process's clock differs from the database's, so it goes by the database's. Set the clocks right",
  process: "the database's clock has jumped, so this process goes by its own. Set the clocks right",
};

/** The times that a clock may have shown when `performance.now()` was 0. */
interface Span {
  readonly low: number;
  readonly high: number;
}

function agree(span: Span, low: number, high = low): boolean {
  return low <= span.high + CLOCK_TOLERANCE_MS && high >= span.low - CLOCK_TOLERANCE_MS;
}

/** The real time, as well as this process can tell it. Each offset is a time less `performance.now()`. */
export class CheckedClock {
  private source: Source = 'both';
  private database: Span | undefined;
  private ownOffset = 0;
  private trustedOffset = 0;
  private asking: Promise<void> | undefined;

  /** `ask` leads to a call of `compare`. */
  constructor(
    private readonly ask: () => Promise<unknown>,
    private readonly log: (entry: LogEntry) => void,
  ) {}

  now(): number {
    const [own, elapsed] = [Date.now(), performance.now()];
    const isSound = this.source !== 'database' && !this.hasJumped(own - elapsed);
    return isSound ? own : Math.floor(this.trustedOffset + elapsed);
  }

  /**
   * A promise while this process's clock has jumped and the database has not been asked since. The jump may be right,
   * as after a machine was suspended, so callers wait for the answer.
   */
  settling(): Promise<void> | undefined {
    if (!this.hasJumped(Date.now() - performance.now())) return undefined;
    const done = (): void => {
      this.asking = undefined;
    };
    this.asking ??= this.ask().then(done, done);
    return this.asking;
  }

  /** Takes in a time that the database read at some moment since `askedAt`, which is by `performance.now()`. */
  compare(time: number, askedAt: number): void {
    const elapsed = performance.now();
    const own = Date.now() - elapsed;
    const database = { low: time - elapsed, high: time - askedAt };
    const databaseJumped = this.database !== undefined && !agree(database, this.database.low, this.database.high);
    const keepsOwn = !this.hasJumped(own) && (this.source === 'process' || (this.source === 'both' && databaseJumped));
    const source = agree(database, own) ? 'both' : keepsOwn ? 'process' : 'database';
    if (source !== 'database') this.trustedOffset = own;
    // It is kept while it fits, so that the time does not go back and forth with each answer's delay.
    else if (!agree(database, this.trustedOffset)) this.trustedOffset = database.low;
    [this.database, this.ownOffset] = [database, own];
    if (source === this.source) return;
    this.source = source;
    const details = { process: new Date().toISOString(), database: new Date(time).toISOString() };
    this.log({ level: source === 'both' ? 'warn' : 'error', message: NEWS[source], details });
  }

  private hasJumped(offset: number): boolean {
    return this.database !== undefined && Math.abs(offset - this.ownOffset) > CLOCK_TOLERANCE_MS;
  }
}
