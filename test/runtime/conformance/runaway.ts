import { describe, expect, it } from 'vitest';
import { time } from '../../../runtime/index.js';
import { OWN } from '../../../runtime/stores/own-tables.js';
import { countAll } from '../../../runtime/stores/scan.js';
import { DAY, type MakeStore } from './harness.js';
import { range, workplace } from './work.js';

const twice = <T>(make: () => T) => [make(), make()];
const split = ({ input }, d) => d.accept({ send: twice(() => d.send('Step', input)) });
const LIMITED = { maxMessages: 100 };

const LOOPS = {
  commands: ['Step', { Step: split }],
  facts: ['Echo', { Echo: ({ fact }, d) => d.accept({ emit: twice(() => d.fact('Echo', fact)) }) }],
  tasks: ['Quick', { Quick: ({ input }, t) => t.done({ send: twice(() => t.send('Quick', input)) }) }],
  'timers that are due': [
    'Step',
    { Step: ({ input, now }, d) => d.accept({ schedule: twice(() => d.schedule('Step', input, now)) }) },
  ],
} as const;

export function runaway(makeStore: MakeStore) {
  describe('runaway work', () => {
    it.each(Object.keys(LOOPS))('through %s ends in one dead letter, whose retry loses nothing', async (kind) => {
      const [what, handlers] = LOOPS[kind];
      const open = await workplace(makeStore);
      const { runtime, make, accepted, logs } = open(handlers, LIMITED);
      const { id } = await make(what);
      await runtime.drain();
      const letters = await runtime.deadLetters.list();
      expect(letters).toMatchObject([{ code: 'messages-exceeded', type: what, rootId: id }]);
      expect(logs).toMatchObject([
        { level: 'warn', details: { type: what, rootId: id } },
        { details: { type: what, reason: expect.stringContaining('maxMessages of 100') } },
      ]);
      expect(accepted(what)).toBeGreaterThan(50);
      expect(accepted(what)).toBeLessThan(130);

      const mended = open({}, LIMITED);
      expect((await mended.runtime.deadLetters.retry(letters[0].id)).ok).toBe(true);
      await mended.runtime.drain();
      // Each that was accepted made two, so a tree has one more leaf than that.
      expect(mended.accepted(what)).toBe(accepted(what) + 1);
      expect(await mended.runtime.status()).toMatchObject({ deadLetters: 0, tasks: 0, timers: 0 });
    });

    it('is stopped again after a retry, and stops no other root', async () => {
      const Step = ({ input }, d) => (input.n === 0 ? split({ input }, d) : d.accept());
      const { runtime, make, accepted } = (await workplace(makeStore))({ Step }, LIMITED);
      await make('Step');
      await runtime.drain();
      const [first] = await runtime.deadLetters.list();
      await runtime.deadLetters.retry(first.id);
      await runtime.drain();
      const before = accepted('Step');
      await make('Step');
      await runtime.drain();
      const letters = await runtime.deadLetters.list();
      expect(letters.map(({ rootId }) => rootId === first.rootId).sort()).toEqual([false, true]);
      expect(accepted('Step') - before).toBeGreaterThan(50);
    });

    it('is counted across processes that each see only a part', async () => {
      const open = await workplace(makeStore);
      // Each process gets one step further, since the task that leads on succeeds only in its turn.
      const turn = (number: number) => ({
        Step: (context, d) =>
          d.accept({
            send: [...range(20).map(() => d.send('Slow', context.input)), d.send('Quick', { n: number + 1 })],
          }),
        Quick: ({ input }, t) => (input.n === number ? t.done({ send: [t.send('Step', input)] }) : Promise.reject(0)),
      });
      await open().make('Quick');
      for (const number of range(7)) {
        const { runtime, clock } = open(turn(number), LIMITED);
        clock.now += number * DAY;
        await runtime.drain();
      }
      expect(await open().runtime.deadLetters.list()).toMatchObject([{ code: 'messages-exceeded' }]);
    });

    it('that is wide and too deep ends in one dead letter too', async () => {
      const { runtime, make } = (await workplace(makeStore))({ Step: split }, { maxDepth: 10 });
      await make('Step');
      await runtime.drain();
      expect(await runtime.deadLetters.list()).toMatchObject([{ code: 'depth-exceeded' }]);
    });

    it('is not a timer that sets itself again, and what follows each is counted apart', async () => {
      const Step = ({ input: { n }, now }, d) =>
        n === 0
          ? d.accept({ schedule: [d.schedule('Step', { n }, time.add(now, DAY))], send: [d.send('Step', { n: 1 })] })
          : d.accept({ emit: range(60).map((n) => d.fact('Echo', { n })) });
      const { runtime, make, clock, accepted } = (await workplace(makeStore))({ Step }, LIMITED);
      await make('Step');
      for (let day = 0; day < 6; day++, clock.now += DAY) await runtime.drain();
      expect([accepted('Echo'), await runtime.deadLetters.list()]).toEqual([360, []]);
    });

    it('costs a small chain no record, and what a discarded letter held is pruned', async () => {
      const Step = ({ input }, d) => d.accept({ emit: [d.fact('Echo', input)] });
      const open = await workplace(makeStore);
      const small = open({ Step });
      await small.make('Step', 50);
      await small.runtime.drain();
      const stored = () => Promise.all([OWN.chains, OWN.held].map((table) => countAll(small.store, table)));
      expect(await stored()).toEqual([0, 0]);

      const { runtime, make, clock } = open({ Step: split }, LIMITED);
      await make('Step');
      await runtime.drain();
      clock.now += 8 * DAY;
      await runtime.prune();
      expect(await stored()).toEqual([1, 1]);
      await runtime.deadLetters.discard((await runtime.deadLetters.list())[0].id);
      await runtime.prune();
      expect(await stored()).toEqual([0, 0]);
    });
  });
}
