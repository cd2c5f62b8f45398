import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Conflict } from '../../../runtime/stores/errors.js';
import { OWN } from '../../../runtime/stores/own-tables.js';
import { mintId } from '../../../runtime/support/ids.js';
import type { MakeStore } from './harness.js';

const table = OWN.ticks;

function message(type: string, recipient: string | null = null) {
  const id = mintId();
  const origin = { sender: 'test', causeId: id, causeType: 'Test', rootId: id, depth: 1 };
  return {
    id,
    type,
    recipient,
    shapeVersion: 1,
    payload: { list: [1] },
    bytes: 100,
    at: 5,
    scheduled: false,
    ...origin,
  };
}

export function seam(makeStore: MakeStore) {
  async function openStore() {
    const store = await makeStore();
    onTestFinished(store.retain());
    await store.open(true);
    const version = async (key) => (await store.load([{ table, key }]))[0]?.version ?? 0;
    const change = async (key, action) =>
      store.commit({ records: [{ table, key, action, expect: await version(key), value: 1 }] });
    return { store, version, change };
  }

  describe('the store', () => {
    it('commits all or nothing, and names the record that was not as expected', async () => {
      const { store, version, change } = await openStore();
      await change('b', 'write');
      for (const stale of [
        { key: 'b', expect: 0 },
        { key: 'b', expect: 999 },
        { key: 'c', expect: 1 },
      ]) {
        for (const action of ['check', 'write', 'remove']) {
          const records = [
            { table, action, value: 2, ...stale },
            { table, key: 'a', expect: 0, action: 'write', value: 1 },
          ];
          const error = await store.commit({ records, messages: [message('Lost')] }).catch((thrown) => thrown);
          expect([error instanceof Conflict, error.stale.key]).toEqual([true, stale.key]);
        }
      }
      expect([await version('a'), (await store.sequence()).head]).toEqual([0, 0]);
    });

    it('names the one of many new records that exists already', async () => {
      const { store, version, change } = await openStore();
      await change('b', 'write');
      const records = ['c', 'b', 'a'].map((key) => ({ table, key, expect: 0, action: 'write', value: 2 }));
      expect((await store.commit({ records }).catch((thrown) => thrown)).stale.key).toBe('b');
      expect(await version('a')).toBe(0);
    });

    it('does to many records at once what it does to each alone', async () => {
      const { store } = await openStore();
      const refs = [...'abcdefghijkl'].map((key) => ({ table, key }));
      const actions = ['check', 'write', 'remove', 'touch'];
      const step = fc.record({ action: fc.constantFrom(...actions), luck: fc.integer({ min: 0, max: 19 }) });
      const round = fc.record({
        steps: fc.array(step, { minLength: 1, maxLength: refs.length, size: 'max' }),
        only: fc.option(fc.constantFrom(...actions), { freq: 2 }),
        locks: fc.boolean(),
      });
      for (const [value, { steps, only, locks }] of fc
        .sample(round, { seed: 1, numRuns: 150, unbiased: true })
        .entries()) {
        const before = await store.load(refs);
        // Rounds of one action keep to the records that exist, if there are many.
        const present = refs.filter((_, at) => before[at]);
        const chosen = (only && present.length > 4 ? present : refs).slice(0, steps.length);
        const records = chosen.map((ref, at) => {
          const { action, luck } = steps[at];
          const version = before[refs.indexOf(ref)]?.version ?? 0;
          const expected = [version ? 0 : 7, version + 1][luck] ?? version;
          return { ...ref, action: only ?? action, expect: expected, value, isStale: expected !== version };
        });
        const stale = records.find(({ action, isStale }) => isStale && action !== 'touch');
        const committed = locks
          ? store.locked(refs, (session) => session.commit({ records }))
          : store.commit({ records });
        const outcome = await committed.catch((thrown) => thrown);
        expect(outcome instanceof Error ? (outcome.stale?.key ?? outcome) : undefined).toBe(stale?.key);
        for (const [at, now] of (await store.load(refs)).entries()) {
          const action = stale ? 'check' : (records.find(({ key }) => key === refs[at].key)?.action ?? 'check');
          if (action === 'check') expect(now).toEqual(before[at]);
          else if (action === 'remove') expect(now).toBeUndefined();
          else {
            expect(now.value).toBe(action === 'write' ? value : (before[at]?.value ?? value));
            expect(now.version).toBeGreaterThan(before[at]?.version ?? 0);
          }
        }
      }
    });

    it('never reuses a version, and leaves nothing behind for a locked absence', async () => {
      const { store, version, change } = await openStore();
      await change('a', 'write');
      const before = await version('a');
      await change('a', 'remove');
      await change('a', 'check');
      await store.locked([{ table, key: 'a' }], (session) => session.commit({ records: [] }));
      expect(await version('a')).toBe(0);
      await change('a', 'write');
      expect(await version('a')).toBeGreaterThan(before);
    });

    it('numbers messages without gaps, and reads them by topic within a count and a size', async () => {
      const { store } = await openStore();
      const messages = [message('A'), message('B'), message('Do', 'shop'), message('A'), message('A')];
      await store.commit({ records: [], messages: messages.slice(0, 3) });
      await store.commit({ records: [], messages: messages.slice(3) });
      expect((await store.sequence()).head).toBe(5);
      const query = { topics: ['A', '@shop'], after: 0, upTo: 5, limit: 10, maxBytes: 1000 };
      const positions = async (changes) =>
        (await store.readLog({ ...query, ...changes })).map(({ position }) => position);
      expect(await store.readLog(query)).toEqual(
        [1, 3, 4, 5].map((position) => ({ ...messages[position - 1], position })),
      );
      expect([
        await positions({ after: 1, upTo: 4 }),
        await positions({ limit: 2 }),
        await positions({ maxBytes: 201 }),
      ]).toEqual([
        [3, 4],
        [1, 3],
        [1, 3, 4],
      ]);
      expect(await store.topics(1, 5)).toEqual(
        new Map([
          ['A', 2],
          ['B', 1],
          ['@shop', 1],
        ]),
      );
    });
  });
}
