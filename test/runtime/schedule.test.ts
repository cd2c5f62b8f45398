import { expect, it } from 'vitest';
import { Schedule } from '../../runtime/timers/schedule.js';

function ticks(cron: string, from: string, count: number, zone = 'America/New_York') {
  const schedule = new Schedule({ cron, zone });
  let at = Date.parse(`2026-${from}Z`);
  return Array.from({ length: count }, () => {
    at = schedule.after(at);
    return new Date(at).toISOString().slice(5, 16);
  });
}

it('ticks once at a listed hour that the clocks repeat', () => {
  expect(ticks('30 1,13 * * *', '11-01T00:00', 3)).toEqual(['11-01T05:30', '11-01T18:30', '11-02T06:30']);
  expect(ticks('30 1,13 * * *', '11-01T06:10', 1)).toEqual(['11-01T18:30']);
});

it('ticks at the change for a listed hour that the clocks skip', () => {
  expect(ticks('30 2,14 * * *', '03-08T00:00', 3)).toEqual(['03-08T07:00', '03-08T18:30', '03-09T06:30']);
});

it('ticks on by elapsed time when it lists no hour', () => {
  expect(ticks('0 * * * *', '11-01T04:30', 3)).toEqual(['11-01T05:00', '11-01T06:00', '11-01T07:00']);
  expect(ticks('0 * * * *', '03-08T05:30', 3)).toEqual(['03-08T06:00', '03-08T07:00', '03-08T08:00']);
});
