import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { time } from '../../runtime/api/time.js';

describe('instants', () => {
  test('add takes any spelling and gives the canonical one', () => {
    expect(time.add('2026-03-01T10:00:00+01:00', 7 * 86_400_000)).toBe('2026-03-08T09:00:00.000Z');
    expect(time.add('2026-01-01t00:00:00z', -1)).toBe('2025-12-31T23:59:59.999Z');
    expect(time.add('0050-01-01T00:00:00Z', 0)).toBe('0050-01-01T00:00:00.000Z');
  });

  test('add rounds the error of floating point away', () => {
    expect(time.add('2026-01-01T00:00:00Z', 1.1 * 3_600_000)).toBe('2026-01-01T01:06:00.000Z');
    expect(time.add('2026-01-01T00:00:00Z', 999.9999)).toBe('2026-01-01T00:00:01.000Z');
  });

  test('diff is to minus from', () => {
    expect(time.diff('2026-01-01T00:00:00Z', '2026-01-01T01:00:01+01:00')).toBe(1000);
    expect(time.diff('2026-01-02T00:00:00Z', '2026-01-01T00:00:00Z')).toBe(-86_400_000);
  });
});

describe('zones', () => {
  test.each([
    ['Europe/Paris', '2026-07-01', '01:30'],
    ['America/Los_Angeles', '2026-06-30', '16:30'],
    ['Asia/Kathmandu', '2026-07-01', '05:15'],
    ['Etc/GMT+5', '2026-06-30', '18:30'],
    ['UTC', '2026-06-30', '23:30'],
    [330, '2026-07-01', '05:00'],
    [-60, '2026-06-30', '22:30'],
    [0, '2026-06-30', '23:30'],
  ])('in %s, there and back', (zone, date, hhmm) => {
    const instant = '2026-06-30T23:30:00.000Z';
    expect([time.localDate(instant, zone), time.localTime(instant, zone)]).toEqual([date, hhmm]);
    expect(time.fromLocal(date, hhmm, zone)).toBe(instant);
  });

  test.each([
    ['Europe/Paris', '2026-03-29', '02:30', '2026-03-29T01:30:00.000Z', '03:30'],
    ['America/New_York', '2026-03-08', '02:00', '2026-03-08T07:00:00.000Z', '03:00'],
    ['Australia/Lord_Howe', '2026-10-04', '02:15', '2026-10-03T15:45:00.000Z', '02:45'],
    ['Pacific/Apia', '2011-12-30', '12:00', '2011-12-30T22:00:00.000Z', '12:00'],
  ])('a skipped time in %s moves forward', (zone, date, hhmm, instant, shown) => {
    expect(time.fromLocal(date, hhmm, zone)).toBe(instant);
    expect(time.localTime(instant, zone)).toBe(shown);
  });

  test.each([
    ['Europe/Paris', '2026-10-25', '02:30', '2026-10-25T00:30:00.000Z'],
    ['America/New_York', '2026-11-01', '01:30', '2026-11-01T05:30:00.000Z'],
  ])('a repeated time in %s is the earlier', (zone, date, hhmm, instant) => {
    expect(time.fromLocal(date, hhmm, zone)).toBe(instant);
    expect(time.localTime(time.add(instant, 3_600_000), zone)).toBe(hhmm);
  });

  test('local dates and times agree with Intl', () => {
    const zones = fc.constantFrom('Europe/London', 'America/Sao_Paulo', 'Africa/Casablanca', 'Pacific/Chatham');
    const dates = fc.date({ min: new Date('1980-01-01'), max: new Date('2040-01-01'), noInvalidDate: true });
    fc.assert(
      fc.property(zones, dates, (timeZone, date) => {
        const iso = date.toISOString();
        const local = `${time.localDate(iso, timeZone)} ${time.localTime(iso, timeZone)}`;
        expect(local).toBe(date.toLocaleString('sv-SE', { timeZone }).slice(0, 16));
      }),
      { seed: 1 },
    );
  });
});

describe('dates and times of day', () => {
  test('weekday runs from Monday, 1, to Sunday, 7', () => {
    expect(['2026-03-02', '2026-03-07', '2026-03-08', '0001-01-01'].map(time.weekday)).toEqual([1, 6, 7, 1]);
  });

  test('addDays crosses months, years and leap days', () => {
    expect(time.addDays('2028-02-28', 2)).toBe('2028-03-01');
    expect(time.addDays('2026-01-01', -1)).toBe('2025-12-31');
  });

  test('addMonths stops at the end of a shorter month', () => {
    expect([1, 2, 25, -2].map((months) => time.addMonths('2026-01-31', months))).toEqual([
      '2026-02-28',
      '2026-03-31',
      '2028-02-29',
      '2025-11-30',
    ]);
  });

  test('minutes and hhmm undo each other', () => {
    expect(['00:00', '09:05', '23:59'].map(time.minutes)).toEqual([0, 545, 1439]);
    expect([0, 545, 1439].map(time.hhmm)).toEqual(['00:00', '09:05', '23:59']);
  });

  test('isDate and isTime answer for anything', () => {
    const texts = ['2028-02-29', '2026-02-29', '2026-1-1', '23:59', '24:00', '9:00', null, ['23:59']];
    expect(texts.filter(time.isDate)).toEqual(['2028-02-29']);
    expect(texts.filter(time.isTime)).toEqual(['23:59']);
  });
});

describe('a malformed argument', () => {
  const NOW = '2026-01-01T00:00:00Z';

  test.each([
    ['add', ['1987-06-05', 1], 'needs an instant'],
    ['add', ['1987-06-05T00:00:00', 1], 'needs an instant'],
    ['add', [undefined, 1], 'needs an instant'],
    ['add', [NOW, Number.NaN], 'needs a finite number'],
    ['add', [NOW, '1987'], 'needs a finite number'],
    ['add', [NOW, 1e300], 'would give a result outside'],
    ['diff', [NOW, '1987-02-30T00:00:00Z'], 'needs an instant'],
    ['localDate', [NOW, 'Mars/Base1987'], 'needs a zone'],
    ['localDate', [NOW, '1987-06-05T00:00:00Z'], 'needs a zone'],
    ['localDate', ['9999-12-31T23:00:00Z', 120], 'would give a result outside'],
    ['localTime', [NOW, 1987], 'needs a zone'],
    ['localTime', [NOW, 5.5], 'needs a zone'],
    ['localTime', [NOW], 'needs a zone'],
    ['fromLocal', ['1987-02-30', '09:00', 0], 'needs a date'],
    ['fromLocal', ['1987-06-05', '24:00', 0], 'needs a time of day'],
    ['weekday', ['1987-06-05T00:00:00Z'], 'needs a date'],
    ['addDays', ['1987-06-05', 1.5], 'needs a whole number of days'],
    ['addDays', ['0001-01-01', -1], 'would give a result outside'],
    ['addMonths', ['1987-06-05', 1e9], 'would give a result outside'],
    ['minutes', ['1987'], 'needs a time of day'],
    ['hhmm', [1987], 'needs a whole number of minutes'],
    ['hhmm', [-1], 'needs a whole number of minutes'],
  ])('of %s%j is named, and not repeated', (method, parameters, message) => {
    const call = () => time[method](...parameters);
    expect(call).toThrow(`time.${method} ${message}`);
    expect(call).not.toThrow('1987');
  });
});
