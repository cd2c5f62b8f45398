import type { LogEntry } from '../api/runtime.js';

const LOGGED_IN_FULL = 10;
const COUNT_EVERY_MS = 10_000;

interface Series {
  readonly summary: LogEntry;
  readonly timer: NodeJS.Timeout;
  seen: number;
  /** What `seen` was when it was last looked at. */
  counted: number;
}

/** Logs the first few entries of a kind, and then only how many more there were, until none has come for a while. */
export class Repeats {
  private readonly series = new Map<string, Series>();

  constructor(private readonly write: (entry: LogEntry) => void) {}

  /** `kind` has the details that entries must share to be counted together. */
  log(entry: LogEntry, kind: Readonly<Record<string, string>>): void {
    const key = JSON.stringify([entry.message, kind]);
    const series = this.series.get(key) ?? {
      summary: { ...entry, details: kind },
      timer: setInterval(() => this.count(key), COUNT_EVERY_MS).unref(),
      seen: 0,
      counted: 0,
    };
    this.series.set(key, series);
    if (++series.seen <= LOGGED_IN_FULL) this.write(entry);
  }

  close(): void {
    for (const key of this.series.keys()) this.count(key, true);
  }

  private count(key: string, isLast = false): void {
    const series = this.series.get(key) as Series;
    const { summary, seen, counted } = series;
    const more = seen - Math.max(counted, LOGGED_IN_FULL);
    if (more > 0) {
      const details = { ...summary.details, more, total: seen };
      this.write({ level: summary.level, message: `${summary.message}, many times over`, details });
    }
    series.counted = seen;
    if (seen > counted && !isLast) return;
    clearInterval(series.timer);
    this.series.delete(key);
  }
}
