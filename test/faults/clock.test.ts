import { afterEach, expect, it, vi } from 'vitest';
import type { LogState } from '../../runtime/stores/store.js';
import { mintId } from '../../runtime/support/ids.js';
import { describePostgres } from '../support/postgres.js';
import { say } from './support/lab.js';
import { DAY_MS, rig } from './support/rig.js';

const YEAR_MS = 365 * DAY_MS;
const realNow = Date.now;
const setClock = (aheadMs: number) => vi.spyOn(Date, 'now').mockImplementation(() => realNow() + aheadMs);
const daysFromNow = (time: number) => Math.abs(Math.round((time - realNow()) / DAY_MS));
const timeOf = (id: string) => Number.parseInt(id.replace('-', '').slice(0, 12), 16);
const handlers = { Say: ({ state, now }, d) => say(state, d, now) };

function shiftDatabase({ wrap }, aheadMs: number) {
  wrap('sequence', async (proceed) => {
    const state = (await proceed()) as LogState;
    return { ...state, now: state.now + aheadMs };
  });
}

afterEach(() => vi.restoreAllMocks());

describePostgres('a clock', () => {
  it.each([
    ["the process's, at its start", true, () => setClock(YEAR_MS), /differs from the database's/],
    ["the process's, later", false, () => setClock(YEAR_MS), /differs from the database's/],
    ["the database's", false, (one) => shiftDatabase(one, YEAR_MS), /the database's clock has jumped/],
  ])('that is a year ahead releases and prunes nothing early: %s', async (_, atStart, jump, line) => {
    const { open } = rig();
    const first = await open({ handlers });
    const remind = (one) => one.run('Remind', { at: '2200-01-01T00:00:00Z' }, 'once');
    const accepted = await remind(first);
    await first.run('Remind', { at: new Date(realNow() + 30 * DAY_MS).toISOString() });
    jump(first);
    const one = atStart ? await open({ handlers }) : first;
    const { id } = await one.run('Remind', { at: '2020-01-01T00:00:00Z' });
    await one.drain();
    await one.prune();
    expect((await one.said()).map((now) => daysFromNow(Date.parse(now)))).toEqual([0]);
    expect([daysFromNow(timeOf(id)), (await one.status()).timers, await remind(one)]).toEqual([0, 2, accepted]);
    expect(one.logs).toMatchObject([{ level: 'error', message: expect.stringMatching(line) }]);
  });

  it('that is behind makes no receipt expire early, and says when it is right again', async () => {
    const one = await rig().open();
    setClock(-YEAR_MS);
    const accepted = await one.run('Add', {}, 'once');
    setClock(0);
    await one.prune();
    expect(await one.run('Add', {}, 'once')).toEqual(accepted);
    expect(one.logs.map(({ message }) => /differs|agrees/.exec(message)?.[0])).toEqual(['differs', 'agrees']);
  });

  it("that jumps with the database's, as after a suspend, is followed from the first command", async () => {
    let seen = '';
    const Add = ({ now }, d) => {
      seen = now;
      return d.reject('refused');
    };
    const one = await rig().open({ handlers: { Add } });
    setClock(2 * DAY_MS);
    shiftDatabase(one, 2 * DAY_MS);
    await one.run('Add');
    expect([daysFromNow(Date.parse(seen)), one.logs]).toEqual([2, []]);
  });
});

it('leaves no time in ids once it is set back', () => {
  mintId(realNow() + YEAR_MS);
  expect(daysFromNow(timeOf(mintId()))).toBe(0);
});
