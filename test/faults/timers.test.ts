import { expect, it } from 'vitest';
import { describePostgres } from '../support/postgres.js';
import { say } from './support/lab.js';
import { MOMENTS } from './support/proxy.js';
import { DAY_MS, rig } from './support/rig.js';

const START = Date.parse('2030-01-01T00:00:00Z');
const day = (n: number) => new Date(START + n * DAY_MS).toISOString();
const onDay = (n: number) => ({ clock: () => START + n * DAY_MS });

describePostgres('a timer', () => {
  it('is released once, and in order, by two processes that race', async () => {
    const { open } = rig();
    const [early, one, two] = [await open(onDay(0)), await open(onDay(2)), await open(onDay(3))];
    const timers = { third: 2, first: 1, second: 1, fourth: 3, never: 4 };
    for (const [text, n] of Object.entries(timers)) await early.run('Remind', { text, at: day(n) });
    const paused = one.pause('commit', /"third"/);
    const draining = one.drain();
    const resume = await paused;
    await two.drain();
    resume();
    await draining;
    expect(await one.said()).toEqual(['first', 'second', 'third', 'fourth']);
  });

  it.each(MOMENTS)('fires once when cut %s its release', async (moment) => {
    const { open, proxy } = rig();
    const wire = await proxy();
    const one = await open({ ...onDay(1), postgres: { url: wire.url } });
    await one.run('Remind', { text: 'due', at: day(1) });
    await Promise.all([one.drain(), wire.cut(moment, /"remove"/)]);
    expect(await one.said()).toEqual(['due']);
  });

  it('is never handled before its time, even by a process whose clock is behind', async () => {
    const { open } = rig();
    const handlers = { Say: ({ state, now }, d) => say(state, d, now) };
    const [ahead, behind] = [await open({ ...onDay(2), handlers }), await open({ ...onDay(0), handlers })];
    await behind.run('Remind', { at: day(1) });
    const paused = ahead.pause('readLog', /@echo/);
    const draining = ahead.drain();
    const resume = await paused;
    await behind.drain();
    resume();
    await draining;
    expect(await behind.said()).toEqual([day(1)]);
  });

  it('from every: ticks once for two processes that race, and once for all missed ticks', async () => {
    const { open } = rig();
    const nightly = `  Nightly:
    access: internal
    every: { cron: '0 3 * * *', zone: UTC }
    reads: { said: *said }
    examples: [{ name: runs, input: {}, expect: { writes: [said/all] } }]
  Watch:`;
    const system = {
      edits: [['  Watch:', nightly]] as [string, string][],
      handlers: { Nightly: ({ state }, d) => say(state, d, 'tick') },
    };
    await open({ ...system, ...onDay(0) });
    const [one, two] = [await open({ ...system, ...onDay(5) }), await open({ ...system, ...onDay(5) })];
    const paused = one.pause('commit', /"Nightly"/);
    const draining = one.drain();
    const resume = await paused;
    await two.drain();
    resume();
    await draining;
    expect(await one.said()).toEqual(['tick']);
  });
});
