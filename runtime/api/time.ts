// Arithmetic on instants, dates and times of day, with no clock. An error never repeats a value: it may be sensitive.
import { Temporal } from 'temporal-polyfill';
import { canonicalInstant, formats } from '../spec/shapes/formats.js';

/** Fixed minutes east of UTC, or an IANA name such as `Europe/Paris`. */
export type Zone = number | string;

const MINUTE_MS = 60_000;
const DAY_MINUTES = 24 * 60;
const DAY_MS = DAY_MINUTES * MINUTE_MS;
const EARLIEST = Date.parse('0001-01-01T00:00:00.000Z');
const LATEST = Date.parse('9999-12-31T23:59:59.999Z');
/** Temporal would also take a whole timestamp, or an offset, for a zone. */
const ZONE_NAME = /^[A-Za-z][\w+/-]*$/;

function malformed(method: string, expected: string): RangeError {
  return new RangeError(`time.${method} needs ${expected}`);
}

function isDate(text: unknown): boolean {
  return typeof text === 'string' && formats.date(text);
}

function isTime(text: unknown): boolean {
  return typeof text === 'string' && formats.time(text);
}

function instantMs(method: string, iso: string): number {
  const canonical = typeof iso === 'string' && canonicalInstant(iso);
  if (!canonical) throw malformed(method, 'an instant such as 2026-03-08T09:00:00Z');
  return Date.parse(canonical);
}

function midnightMs(method: string, date: string): number {
  if (!isDate(date)) throw malformed(method, 'a date such as 2026-03-08');
  return Date.parse(date);
}

function minutesOf(method: string, text: string): number {
  if (!isTime(text)) throw malformed(method, 'a time of day from 00:00 to 23:59');
  return Number(text.slice(0, 2)) * 60 + Number(text.slice(3));
}

function whole(method: string, amount: number, unit: string): number {
  if (!Number.isSafeInteger(amount)) throw malformed(method, `a whole number of ${unit}`);
  return amount;
}

function beyondRange(method: string): RangeError {
  return new RangeError(`time.${method} would give a result outside the years 0001 to 9999`);
}

function isoAt(method: string, ms: number): string {
  if (ms < EARLIEST || ms > LATEST) throw beyondRange(method);
  return new Date(ms).toISOString();
}

/** Converts between UTC and the zone's wall clock, both as epoch milliseconds. */
function inZone(
  method: string,
  zone: Zone,
  fixed: (offsetMs: number) => number,
  named: (name: string) => number,
): number {
  if (typeof zone === 'number' && Number.isInteger(zone) && Math.abs(zone) < DAY_MINUTES)
    return fixed(zone * MINUTE_MS);
  try {
    if (typeof zone === 'string' && ZONE_NAME.test(zone)) return named(zone);
  } catch {
    // Temporal's own message quotes the name.
  }
  throw malformed(method, 'a zone: an IANA name such as Europe/Paris, or whole minutes east of UTC');
}

/** What the zone's clocks show, spelt as if it were UTC. */
function wallClock(method: string, iso: string, zone: Zone): string {
  const ms = instantMs(method, iso);
  const offsetIn = (name: string): number =>
    Temporal.Instant.fromEpochMilliseconds(ms).toZonedDateTimeISO(name).offsetNanoseconds / 1e6;
  return isoAt(method, ms + inZone(method, zone, (offset) => offset, offsetIn));
}

export const time = Object.freeze({
  /** The instant `ms` later, or earlier when negative, to the nearest millisecond. */
  add(iso: string, ms: number): string {
    if (!Number.isFinite(ms)) throw malformed('add', 'a finite number of milliseconds');
    return isoAt('add', instantMs('add', iso) + Math.round(ms));
  },

  /** `to` minus `from`, in milliseconds. */
  diff(from: string, to: string): number {
    return instantMs('diff', to) - instantMs('diff', from);
  },

  /** The date in the zone at that instant, as `YYYY-MM-DD`. */
  localDate(iso: string, zone: Zone): string {
    return wallClock('localDate', iso, zone).slice(0, 10);
  },

  /** The time of day in the zone at that instant, as `HH:MM`. */
  localTime(iso: string, zone: Zone): string {
    return wallClock('localTime', iso, zone).slice(11, 16);
  },

  /** The instant of a local time. One that the clocks skip moves forward by the gap; a repeated one is the earlier. */
  fromLocal(date: string, hhmm: string, zone: Zone): string {
    const wall = midnightMs('fromLocal', date) + minutesOf('fromLocal', hhmm) * MINUTE_MS;
    const named = (name: string): number =>
      Temporal.PlainDateTime.from(`${date}T${hhmm}`).toZonedDateTime(name).epochMilliseconds;
    return isoAt(
      'fromLocal',
      inZone('fromLocal', zone, (offset) => wall - offset, named),
    );
  },

  /** Monday is 1 and Sunday is 7. */
  weekday(date: string): number {
    return new Date(midnightMs('weekday', date)).getUTCDay() || 7;
  },

  addDays(date: string, days: number): string {
    return isoAt('addDays', midnightMs('addDays', date) + whole('addDays', days, 'days') * DAY_MS).slice(0, 10);
  },

  /** A day that the month lacks becomes its last: a month after 31 January is the end of February. */
  addMonths(date: string, months: number): string {
    const from = new Date(midnightMs('addMonths', date));
    const year = from.getUTCFullYear() + Math.floor((from.getUTCMonth() + whole('addMonths', months, 'months')) / 12);
    if (year < 1 || year > 9999) throw beyondRange('addMonths');
    return Temporal.PlainDate.from(date).add({ months }).toString();
  },

  /** The minutes since midnight of `HH:MM`. */
  minutes(hhmm: string): number {
    return minutesOf('minutes', hhmm);
  },

  /** `HH:MM` for the minutes since midnight. */
  hhmm(minutes: number): string {
    if (!Number.isInteger(minutes) || minutes < 0 || minutes >= DAY_MINUTES) {
      throw malformed('hhmm', 'a whole number of minutes from 0 to 1439');
    }
    return new Date(minutes * MINUTE_MS).toISOString().slice(11, 16);
  },

  /** Whether the text is a day of the calendar, as `YYYY-MM-DD`. */
  isDate,

  /** Whether the text is a time of day, as `HH:MM`. */
  isTime,
});
