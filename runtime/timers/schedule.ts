// When an `every:` ticks, also across a change of the clocks and a change of the schedule itself.
import { Cron, CronPattern } from 'croner';
import { Temporal } from 'temporal-polyfill';
import type { Every } from '../spec/registry.js';

const PERIODS = ['hours', 'days', 'weeks', 'months', 'years'] as const;
/** A period with more ticks than this is not compared. A shorter one has been, before it. */
const MOST_TICKS = 400;

function offsetName(minutes: number): string {
  return (minutes < 0 ? '-' : '+') + new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
}

export class Schedule {
  private readonly zone: string;
  private readonly cron: Cron;
  /** Whether it names hours, and so means the wall clock. One for every hour means elapsed time, and ticks on through a change. */
  private readonly namesHours: boolean;

  constructor(readonly every: Every) {
    const { cron, zone } = every;
    this.zone = typeof zone === 'number' ? offsetName(zone) : zone;
    this.namesHours = typeof zone === 'string' && zone !== 'UTC' && new CronPattern(cron).hour.includes(0);
    const byOffset = { utcOffset: typeof zone === 'number' ? zone : 0 };
    this.cron = new Cron(cron, typeof zone === 'number' || this.namesHours ? byOffset : { timezone: zone });
  }

  /** The first tick after an instant, both in epoch milliseconds. */
  after(time: number): number {
    const next = (from: number): number => this.cron.nextRun(new Date(from))?.getTime() ?? Infinity;
    if (!this.namesHours) return next(time);
    for (let wall = next(time + this.zoned(time).offsetNanoseconds / 1e6); wall < Infinity; wall = next(wall)) {
      const instant = this.instantOf(wall);
      if (instant > time) return instant;
    }
    return Infinity;
  }

  /**
   * The tick of this schedule that stands for the earlier schedule's tick at `last`. When a daily job moves from 03:00
   * to 04:00, the run at 03:00 was that day's, and so counts as the one at 04:00. The two are compared in the shortest
   * period of the calendar in which they tick equally often. If there is none, they have nothing in common.
   */
  counterpart(earlier: Schedule, last: number): number {
    for (const period of PERIODS) {
      const start = this.startOf(period, last);
      const bounds = [start.epochMilliseconds, start.add({ [period]: 1 }).epochMilliseconds] as const;
      const [before, after] = [earlier.ticksBetween(...bounds), this.ticksBetween(...bounds)];
      if (Math.max(before.length, after.length) > MOST_TICKS) break;
      if (before.length === 0 || before.length !== after.length) continue;
      return Math.max(last, after[before.findLastIndex((tick) => tick <= last)] ?? last);
    }
    return last;
  }

  private zoned(time: number): Temporal.ZonedDateTime {
    return Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(this.zone);
  }

  /** A time that the clocks repeat is the earlier one, and one that they skip is the moment at which they do. */
  private instantOf(wall: number): number {
    const local = Temporal.Instant.fromEpochMilliseconds(wall).toZonedDateTimeISO('UTC').toPlainDateTime();
    const zoned = local.toZonedDateTime(this.zone, { disambiguation: 'earlier' });
    return (zoned.toPlainDateTime().equals(local) ? zoned : (zoned.getTimeZoneTransition('next') ?? zoned))
      .epochMilliseconds;
  }

  private startOf(period: (typeof PERIODS)[number], time: number): Temporal.ZonedDateTime {
    const zoned = this.zoned(time);
    if (period === 'hours') return zoned.round({ smallestUnit: 'hour', roundingMode: 'floor' });
    const day = { days: 1, weeks: zoned.dayOfWeek, months: zoned.day, years: zoned.dayOfYear }[period];
    return zoned.subtract({ days: day - 1 }).startOfDay();
  }

  private ticksBetween(start: number, end: number): number[] {
    const ticks: number[] = [];
    for (let tick = this.after(start - 1); tick < end && ticks.length <= MOST_TICKS; tick = this.after(tick))
      ticks.push(tick);
    return ticks;
  }
}
