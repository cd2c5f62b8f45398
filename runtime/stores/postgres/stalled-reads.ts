import { StoreFailed } from '../errors.js';
import { type Connection, type Driver, LockTimeout } from './driver.js';

const SHORTEST_BRIEF_MS = 20;

interface Read {
  readonly tables: readonly string[];
  ticks: number;
  giveUp(): void;
}

/**
 * A statement locks its tables before it runs, so a read cannot set its own lock timeout without a second round trip.
 * Instead, when one takes unusually long, this asks whether a table is locked and, if so, cancels the reads of it.
 */
export class StalledReads {
  private readonly reads = new Set<Read>();
  private timer: NodeJS.Timeout | undefined;
  private asking: Promise<void> | undefined;
  /** What a read takes when nothing is in its way. It falls at once and rises slowly. */
  private usualMs = 0;

  constructor(
    private readonly driver: Driver,
    private readonly lockedAmong: (tables: readonly string[]) => Promise<string[]>,
  ) {}

  /** Long enough for another process's commit to finish, and short enough for nobody to notice. */
  get briefMs(): number {
    return Math.max(SHORTEST_BRIEF_MS, Math.round(4 * this.usualMs));
  }

  /** Throws `LockTimeout` if one of the tables turns out to be locked. */
  async run<T>(tables: readonly string[], work: (connection: Connection) => Promise<T>): Promise<T> {
    let reject: (error: Error) => void;
    let gaveUp = false;
    const givingUp = new Promise<never>((_, fail) => {
      reject = fail;
    });
    const giveUp = (): void => {
      gaveUp = true;
      givingUp.catch(() => {});
      reject(new StoreFailed('a table is locked', true));
    };
    const read = { tables, ticks: 0, giveUp };
    const since = performance.now();
    this.reads.add(read);
    this.tickSoon();
    try {
      const result = await work({ query: (text, values) => this.driver.query(text, values, givingUp) });
      const ms = performance.now() - since;
      this.usualMs = Math.min(ms, this.usualMs + Math.min(ms, this.briefMs) / 32);
      return result;
    } catch (error) {
      throw gaveUp ? new LockTimeout() : error;
    } finally {
      this.reads.delete(read);
    }
  }

  async settled(): Promise<void> {
    await this.asking;
  }

  private tickSoon(): void {
    if (!this.asking) this.timer ??= setTimeout(() => this.tick(), this.briefMs).unref();
  }

  /** Age is counted in ticks, so that a pause of this process makes no read look slow. One is asked about ever less often. */
  private tick(): void {
    this.timer = undefined;
    const stalled = [...this.reads].filter((read) => ++read.ticks > 1 && Number.isInteger(Math.log2(read.ticks)));
    if (stalled.length > 0) this.asking = this.ask([...new Set(stalled.flatMap(({ tables }) => tables))]);
    else if (this.reads.size > 0) this.tickSoon();
  }

  private async ask(tables: readonly string[]): Promise<void> {
    const locked = await this.lockedAmong(tables);
    for (const read of this.reads) if (read.tables.some((table) => locked.includes(table))) read.giveUp();
    this.asking = undefined;
    if (this.reads.size > 0) this.tickSoon();
  }
}
