import { describe, expect, it, onTestFinished } from 'vitest';
import { OWN } from '../../../runtime/stores/own-tables.js';
import { countAll } from '../../../runtime/stores/scan.js';
import { DAY, type MakeStore } from './harness.js';
import { hanging, workplace } from './work.js';

const HOUR = DAY / 24;
/** Ahead of the store's clock too, which is the real one. */
const TOMORROW = Math.ceil(Date.now() / DAY + 1) * DAY;
const NEXT_YEAR = TOMORROW + 365 * DAY;

export function wrongClock(makeStore: MakeStore) {
  async function place() {
    const open = await workplace(makeStore);
    return (variant: object, now: number) => {
      const clock = { now };
      return { ...open(variant, { clock: () => clock.now }), clock };
    };
  }

  async function ticksIn(hours: number, { clock, runtime, accepted }) {
    const before = accepted('Tick');
    for (let hour = 0; hour < hours; hour++) {
      clock.now += HOUR;
      await runtime.drain();
    }
    return accepted('Tick') - before;
  }

  describe('an injected clock that ran ahead', () => {
    it.each(['another', 'the same'])('in %s process silences no schedule', async (where) => {
      const open = await place();
      const right = open({ every: '0 * * * *' }, TOMORROW);
      await right.runtime.drain();
      const wrong = where === 'another' ? open({ every: '0 * * * *' }, TOMORROW) : right;
      wrong.clock.now = NEXT_YEAR;
      await wrong.runtime.drain();
      wrong.clock.now = TOMORROW;
      await wrong.runtime.drain();
      expect(await ticksIn(3, right)).toBe(3);
      expect(wrong.logs).toMatchObject([{ message: expect.stringContaining('silenced the schedule of Tick') }]);
    });

    it('a little does not make a tick come twice', async () => {
      const open = await place();
      const right = open({ every: '0 3 * * *' }, TOMORROW);
      await right.runtime.drain();
      const early = open({ every: '0 3 * * *' }, TOMORROW + 4 * HOUR);
      await early.runtime.drain();
      expect([early.accepted('Tick'), await ticksIn(6, open({ every: '0 3 * * *' }, TOMORROW))]).toEqual([1, 0]);
    });

    it('is not suspected when a schedule moves several ticks to later hours', async () => {
      const open = await place();
      const before = open({ every: '0 1,2,3 * * *' }, TOMORROW);
      await before.runtime.drain();
      expect(await ticksIn(4, before)).toBe(3);
      await before.runtime.stop();
      await open({ every: '0 6,7,8 * * *' }, TOMORROW + 4 * HOUR).runtime.migrate();
      expect(await ticksIn(6, open({ every: '0 6,7,8 * * *' }, TOMORROW + 4 * HOUR))).toBe(0);
    });

    it('puts off no task by a backoff, a lease or a permit', async () => {
      const [slow, open] = [hanging(), await place()];
      const Quick = () => Promise.reject(new Error('down'));
      const wrong = open({ slow: 'concurrency: 1', Slow: slow.task, Quick }, NEXT_YEAR);
      onTestFinished(() => slow.release());
      await wrong.make('Quick');
      await wrong.runtime.drain();
      await wrong.make('Slow', 2);
      const draining = wrong.runtime.drain();
      await slow.reaches(1);

      const right = open({ slow: 'concurrency: 1' }, TOMORROW);
      await right.runtime.drain();
      right.clock.now += HOUR / 2;
      await right.runtime.drain();
      // The attempt that is running keeps the hour of its lease, and so its permit.
      expect([right.accepted('Quick'), right.accepted('Slow')]).toEqual([1, 0]);
      right.clock.now += HOUR;
      await right.runtime.drain();
      expect(right.accepted('Slow')).toBe(2);
      expect(right.logs).toMatchObject([{ message: expect.stringContaining('put tasks off'), details: { tasks: 3 } }]);
      slow.release();
      await draining;
    });

    it('prunes nothing that is live in the background', async () => {
      const open = await place();
      const right = open({}, Date.now());
      const pay = () => right.send('Make', { what: 'Step', count: 2, pin: '4711' }, 'once');
      const first = await pay();
      await right.runtime.drain();
      const wrong = open({}, NEXT_YEAR);
      const { pruneLog } = wrong.store;
      const pruned = new Promise((resolve) => {
        wrong.store.pruneLog = (...given) => pruneLog(...given).finally(() => resolve(0));
      });
      await wrong.runtime.start();
      await pruned;
      expect(await pay()).toEqual(first);
      expect((await right.runtime.trace(first.id)).children).toHaveLength(2);
    });

    it('keeps no sensitive result for long', async () => {
      const open = await place();
      await open({}, NEXT_YEAR).send('Make', { what: 'Step', count: 0, pin: '4711' }, 'once');
      const { runtime, clock, store } = open({}, TOMORROW);
      await runtime.prune();
      expect(await countAll(store, OWN.sealedResults)).toBe(1);
      clock.now += HOUR;
      await runtime.prune();
      expect(await countAll(store, OWN.sealedResults)).toBe(0);
    });
  });
}
