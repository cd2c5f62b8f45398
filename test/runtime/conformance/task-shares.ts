import { describe, expect, it, onTestFinished } from 'vitest';
import { OWN } from '../../../runtime/stores/own-tables.js';
import { DAY, type MakeStore } from './harness.js';
import { hanging, workplace } from './work.js';

export function taskShares(makeStore: MakeStore) {
  describe('types of task', () => {
    it('get their share though hanging ones took every slot first', async () => {
      const [slow, stuck] = [hanging(), hanging()];
      const { runtime, make, traced } = (await workplace(makeStore))({ Slow: slow.task, Stuck: stuck.task });
      onTestFinished(() => [slow, stuck].forEach(({ release }) => void release()));
      await runtime.start();
      await make('Slow', 100);
      await slow.reaches(10);
      await make('Stuck', 100);
      await stuck.reaches(5);
      await make('Quick', 20);
      await traced(({ type }) => type === 'Quick', 20);
      expect([slow.seen.most, stuck.seen.most]).toEqual([10, 5]);
    });

    it('take turns, and find theirs without reading the backlog of another', async () => {
      const system = (await workplace(makeStore))({}, { taskConcurrency: 1 });
      const { runtime, store, make, traced, traces } = system;
      await make('Slow', 2000);
      system.clock.now++;
      await make('Quick', 3);
      let rowsRead = 0;
      const { page } = store;
      store.page = async (query) => {
        const found = await page(query);
        if (query.table === OWN.tasks) rowsRead += found.rows.length;
        return found;
      };
      const draining = runtime.drain();
      await traced(({ type }) => type === 'Quick', 3);
      const order = traces.filter(({ kind }) => kind === 'task').map(({ type }) => type);
      expect(order.join(' ')).toMatch(/^(Slow )?Quick Slow Quick Slow Quick$/);
      expect(rowsRead).toBeLessThan(200);
      await Promise.all([runtime.stop(), draining]);
    });

    it('keep to their concurrency in all processes together', async () => {
      const [slow, open] = [hanging(), await workplace(makeStore)];
      const [one, two, three] = [1, 2, 10].map((taskConcurrency) =>
        open({ slow: 'concurrency: 4', Slow: slow.task }, { taskConcurrency }),
      );
      onTestFinished(() => slow.release());
      await one.make('Slow', 20);
      await Promise.all([one, two, three].map(({ runtime }) => runtime.start()));
      await slow.reaches(4);
      await open({ slow: 'concurrency: 4' }).runtime.drain();
      expect([slow.seen.running, (await one.runtime.status()).tasks]).toEqual([4, 20]);
      slow.release();
      await expect.poll(async () => (await one.runtime.status()).tasks, { timeout: 20_000 }).toBe(0);
      expect(slow.seen.most).toBe(4);
    });

    it('get back the permit of an attempt that failed, or whose lease lapsed', async () => {
      const [slow, open] = [hanging(), await workplace(makeStore)];
      const lost = open({ slow: 'concurrency: 1', Slow: slow.task });
      onTestFinished(() => slow.release());
      await lost.make('Slow', 3);
      const draining = lost.runtime.drain();
      await slow.reaches(1);
      let runs = 0;
      const other = open({ slow: 'concurrency: 1', Slow: () => Promise.reject(new Error(`down ${++runs}`)) });
      await other.runtime.drain();
      expect(runs).toBe(0);
      other.clock.now += DAY;
      await other.runtime.drain();
      expect(runs).toBe(3);
      slow.release();
      await draining;
    });
  });
}
