import { describe, expect, it, onTestFinished } from 'vitest';
import { registryOf } from '../../support/registry.js';
import { type MakeStore, open } from './harness.js';

function release({ version = 1, indexes = '[]', owns = 'notes', retired = '' } = {}, code = { runs: 0, fails: false }) {
  const spec = `
capability: sales
${retired && `retired: [${retired}]`}
owns: { ${owns}: { record: { n: int }, indexes: ${indexes} } }
emits: { Sold: { n: int } }
commands:
  Sell: { access: public, input: { count: int }, examples: [{ name: sells, input: { count: 1 }, expect: { emits: [Sold] } }] }
views:
  sold: { row: { n: int, times: int }, key: n, version: ${version}, indexes: ${indexes.replace('n', 'times')}, on: { Sold: { needs: { n: int }, key: fact.n } } }
queries:
  Count:
    access: public
    fresh: false
    output: { count: int, times: int }
    reads: { page: { view: sold, limit: 1, count: true } }`;
  const Sell = ({ input }, d) =>
    d.accept({ emit: Array.from({ length: input.count }, (_, n) => d.fact('Sold', { n })) });
  function Sold({ fact, row }) {
    code.runs++;
    if (code.fails) throw new Error('not today');
    return { n: fact.n, times: (row?.times ?? 0) + 1 };
  }
  const Count = ({ state: { page } }, d) => d.answer({ count: page.count, times: page.items[0]?.times ?? 0 });
  return registryOf({ spec, handlers: { commands: { Sell }, views: { sold: { Sold } }, queries: { Count } } });
}

export function builds(makeStore: MakeStore) {
  async function withSales(count: number, code = { runs: 0, fails: false }) {
    const first = open(await makeStore(), release({}, code));
    onTestFinished(first.store.retain());
    await first.send('Sell', { count });
    await first.runtime.drain();
    code.runs = 0;
    return { ...first, code };
  }

  describe('building a view', () => {
    it.each(['migrate', 'start'])('is done by %s, so that no reader has to', async (method) => {
      const { store, code } = await withSales(30);
      const next = open(store, release({ version: 2 }, code));
      await next.runtime[method]();
      expect([code.runs, await next.runtime.ready()]).toEqual([30, true]);
      expect((await next.ask('Count', {})).result).toEqual({ count: 30, times: 1 });
    });

    it('replays nothing for a new index', async () => {
      const { store, code } = await withSales(30);
      const next = open(store, release({ indexes: '[[n]]' }, code));
      await next.runtime.migrate();
      expect([(await next.ask('Count', {})).result.count, code.runs]).toEqual([30, 0]);
    });

    it('leaves the old rows to answer, again and again, and counts no fact twice', async () => {
      const { runtime, store } = await withSales(5100);
      const reader = open(store, release({}, { runs: 0, fails: true }));
      for (let round = 0; round < 2; round++) {
        const answers = [];
        await runtime.rebuild('sold', { onProgress: () => answers.push(reader.ask('Count', {})) });
        answers.push(reader.ask('Count', {}));
        expect(answers.length).toBeGreaterThan(2);
        for (const answer of answers) expect((await answer).result).toEqual({ count: 5100, times: 1 });
      }
    });

    it('goes on from an interrupted rebuild, and lets two run at once', async () => {
      const { runtime, store, ask } = await withSales(1500);
      const killed = open(store, release()).runtime;
      await expect(killed.rebuild('sold', { onProgress: () => void killed.stop() })).rejects.toThrow(/stopped/);
      expect((await ask('Count', {})).result).toEqual({ count: 1500, times: 1 });
      await Promise.all([runtime.rebuild('sold'), open(store, release()).runtime.rebuild('sold')]);
      expect((await ask('Count', {})).result).toEqual({ count: 1500, times: 1 });
    });

    it('happens once for the retries of 20 letters, whether they fail again or not', async () => {
      const { runtime, code } = await withSales(20, { runs: 0, fails: true });
      const letters = await runtime.deadLetters.list();
      for (const { id } of letters) expect((await runtime.deadLetters.retry(id)).code).toBe('decide-failed');
      expect(code.runs).toBe(20);
      code.fails = false;
      const outcomes = await Promise.all(letters.map(({ id }) => runtime.deadLetters.retry(id)));
      expect([code.runs, outcomes.filter(({ ok }) => ok).length]).toEqual([40, 20]);
    });
  });

  describe('pruning', () => {
    it('drops what only earlier releases used, once they are gone, and a rollback builds it again', async () => {
      const old = await withSales(3);
      const next = open(old.store, release({ version: 2, owns: 'memos', retired: 'notes' }));
      await expect(next.runtime.migrate({ prune: true })).rejects.toThrow(/another release is running/);
      await old.runtime.stop();
      const pruned = [];
      for (let times = 0; times < 2; times++)
        await next.runtime.migrate({ prune: true, onPruned: ({ tables }) => pruned.push(tables) });
      expect(pruned).toEqual([
        [expect.stringMatching(/^sold\$view_\w+$/), expect.stringMatching(/\$twin$/), 'notes'],
        [],
      ]);
      expect((await next.ask('Count', {})).result).toEqual({ count: 3, times: 1 });
      await next.runtime.stop();
      await expect(open(old.store, release(), { migrate: false }).runtime.start()).rejects.toThrow(/atlas migrate/);
      expect((await open(old.store, release()).ask('Count', {})).result).toEqual({ count: 3, times: 1 });
    });
  });
}
