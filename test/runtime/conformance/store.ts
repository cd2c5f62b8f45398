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
