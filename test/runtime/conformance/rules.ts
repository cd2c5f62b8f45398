import { describe, expect, it, onTestFinished } from 'vitest';
import { OWN } from '../../../runtime/stores/own-tables.js';
import { readAll } from '../../../runtime/stores/scan.js';
import { signal } from '../../faults/support/until.js';
import { rooms, type Variant } from '../../support/rooms.js';
import { type MakeStore, open } from './harness.js';

export function rules(makeStore: MakeStore) {
  async function system() {
    const store = await makeStore();
    onTestFinished(store.retain());
    function start(variant?: Variant, options = {}, through = store) {
      const process = open(through, rooms(variant), options);
      const run = async (type, input) => {
        const outcome = await process.send(type, input);
        return outcome.ok ? 'ok' : outcome.code;
      };
      const set = (users) => run('SetUsers', { users });
      const find = async (email) => (await process.send('Find', { email })).result.key;
      const book = (key, from, to, type = 'Book') => run(type, { key, room: 'r', from, to });
      return { ...process, run, set, find, book };
    }
    const hidden = async () => [...(await readAll(store, OWN.claims)), ...(await readAll(store, OWN.rules))];
    return { store, start, hidden, claims: async () => [...(await readAll(store, OWN.claims))] };
  }

  describe('a unique value', () => {
    it('is refused to a second record, whatever its case or Unicode form, and never stored in a claim', async () => {
      const { start, claims } = await system();
      const { set, find, runtime } = start();
      expect(await set({ a: { email: 'Straße@é.org' } })).toBe('ok');
      for (const email of ['STRASSE@É.org', 'straẞe@e\u0301.org', 'ｓtraße@é.org'])
        expect([await set({ b: { email }, c: {} }), await find(email)]).toEqual(['email-taken', 'a']);
      expect([await runtime.read('users', 'c'), await find('other')]).toEqual([null, null]);
      expect(JSON.stringify(await claims())).not.toMatch(/stra/i);
    });

    it('is claimed only with all its fields, and exactly unless it folds', async () => {
      const { set } = (await system()).start();
      expect(
        await set({ a: { nick: 'x' }, b: { nick: 'x' }, c: { team: 't', nick: 'x' }, d: { team: 't', nick: 'X' } }),
      ).toBe('ok');
      expect(await set({ e: { team: 't', nick: 'x' } })).toBe('nick-taken');
      expect(await set({ f: { email: 'same' }, g: { email: 'same' } })).toBe('email-taken');
    });

    it('is freed by a change or a removal, and may be swapped or handed on in one decision', async () => {
      const { start, claims } = await system();
      const { set, run, find } = start();
      await set({ a: { email: 'x' }, b: { email: 'y' } });
      expect(await run('Swap', { one: 'a', other: 'b' })).toBe('ok');
      expect([await find('x'), await find('y')]).toEqual(['b', 'a']);
      expect(await set({ c: { email: 'x' }, b: null })).toBe('ok');
      expect([await set({ a: { email: 'z' } }), await set({ d: { email: 'y' } })]).toEqual(['ok', 'ok']);
      await set({ a: null, c: {}, d: null });
      expect(await claims()).toEqual([]);
    });

    it('fails alone in a batch, and is free for the command after the one that gave it up', async () => {
      const { start, claims } = await system();
      const { set, find } = start();
      await set({ a: { email: 'x' } });
      const changes = [
        ['b', 'x'],
        ['c', 'y'],
        ['d', 'y'],
        ['a', 'z'],
        ['e', 'x'],
        ['c', 'w'],
      ];
      expect(await Promise.all(changes.map(([key, email]) => set({ [key]: { email } })))).toEqual([
        'email-taken',
        'ok',
        'email-taken',
        'ok',
        'ok',
        'ok',
      ]);
      expect(await Promise.all(['x', 'y', 'z', 'w'].map(find))).toEqual(['e', null, 'a', 'c']);
      expect(await claims()).toHaveLength(3);
    });

    it('is a dead letter in delivery', async () => {
      const { run, runtime } = (await system()).start();
      for (const key of ['a', 'b']) await run('Invite', { key, nick: 'same' });
      await runtime.drain();
      expect(await runtime.deadLetters.list()).toMatchObject([
        { type: 'Enrol', code: 'nick-taken', payload: { key: 'b' } },
      ]);
    });
  });

  describe('adding unique', () => {
    it('claims what is stored, with progress, and what an earlier release writes meanwhile', async () => {
      const { start, store } = await system();
      const old = start({ unique: false });
      await old.set(Object.fromEntries(Array.from({ length: 1200 }, (_, at) => [`k${at}`, { email: `e${at}` }])));
      const [writes, progress] = [[], []];
      async function page(query) {
        if (query.table.name === 'users' && query.after)
          writes.push(await old.set({ a: { email: 'late' }, k0: { email: 'moved' } }));
        return store.page(query);
      }
      const next = start({}, {}, { ...store, page });
      await next.runtime.migrate({ onProgress: ({ done }) => progress.push(done) });
      expect([writes[0], ...progress.slice(0, 2)]).toEqual(['ok', 1000, 1200]);
      expect(await Promise.all(['E7', 'late', 'moved', 'e0'].map(next.find))).toEqual(['k7', 'a', 'k0', null]);
      expect([await old.set({ b: { email: 'e7' } }), await old.set({ b: { email: 'e0' } })]).toEqual([
        'record-unreadable',
        'ok',
      ]);
      expect(await next.set({ c: { email: 'e0' } })).toBe('email-taken');
    });

    it('names the duplicates, and changes nothing', async () => {
      const { start, hidden } = await system();
      const old = start({ unique: false });
      await old.set({ a: { email: 'x' }, b: { email: 'X' }, c: { email: 'y' }, d: { email: 'x' } });
      const next = start();
      await expect(next.runtime.migrate()).rejects.toThrow(
        /email of users cannot be unique.*\n {2}"a", "b", "d"\n.*Nothing was changed/,
      );
      expect(await hidden()).toHaveLength(1);
      expect(await old.set({ e: { email: 'y' } })).toBe('ok');
      await old.set({ b: null, d: null, e: null });
      expect(await next.set({ f: { email: 'y' } })).toBe('email-taken');
    });

    it('goes on after an interruption, and in several processes at once', async () => {
      const { start } = await system();
      const old = start({ unique: false });
      await old.set(Object.fromEntries(Array.from({ length: 1200 }, (_, at) => [`k${at}`, { email: `e${at}` }])));
      const { runtime } = start();
      await expect(runtime.migrate({ onProgress: () => void runtime.stop() })).rejects.toThrow(/stopped/);
      await expect(start({}, { migrate: false }).runtime.start()).rejects.toThrow(/atlas migrate/);
      const next = [start(), start()];
      await Promise.all(next.map((one) => one.runtime.migrate()));
      expect(await Promise.all(next.map(({ find }) => find('e999')))).toEqual(['k999', 'k999']);
    });

    it.each(['command', 'query'])(
      'serves a %s of a process that started while another was making the last claims',
      async (first) => {
        const { start, store } = await system();
        await start({ unique: false }).set({ a: { email: 'x' } });
        const [hasLooked, isBuilt] = [signal(), signal()];
        const estimate = (table) => {
          hasLooked.raise();
          return isBuilt.raised.then(() => store.estimate(table));
        };
        const late = start({}, {}, { ...store, estimate });
        let [scans, starting] = [0, undefined];
        async function page(query) {
          if (query.table.name === 'users' && ++scans === 2) {
            starting = late.runtime.migrate();
            await hasLooked.raised;
          }
          return store.page(query);
        }
        await start({}, {}, { ...store, page }).runtime.migrate();
        isBuilt.raise();
        await starting;
        if (first === 'query')
          expect(await late.runtime.query('Team', { nick: 'x' }, { actor: null })).toMatchObject({ ok: true });
        expect([scans, await late.set({ b: { email: 'y' } }), await late.set({ c: { email: 'x' } })]).toEqual([
          2,
          'ok',
          'email-taken',
        ]);
      },
    );

    it('ends with a rollback once its processes are gone, and is checked afresh when it comes again', async () => {
      const { start, claims } = await system();
      await start({ unique: false }).runtime.migrate();
      const next = start();
      await next.set({ a: { email: 'x' } });
      const back = start({ unique: false });
      expect(await back.set({ b: { email: 'x' } })).toBe('record-unreadable');
      await next.runtime.stop();
      expect(await back.set({ b: { email: 'x' } })).toBe('ok');
      await back.runtime.migrate();
      expect(await claims()).toEqual([]);
      await expect(start().runtime.migrate()).rejects.toThrow(/"a", "b"/);
    });

    it('outlasts an old process that restarts before the new release has started', async () => {
      const { start } = await system();
      async function runOnce(options, how) {
        const { runtime } = start(options);
        await runtime[how]();
        await runtime.stop();
      }
      await start({ unique: false }).set({ a: { email: 'x' } });
      await runOnce({}, 'migrate');
      expect(await start({ unique: false }).set({ b: { email: 'x' } })).toBe('record-unreadable');
      await runOnce({}, 'start');
      expect(await start({ unique: false }).set({ b: { email: 'x' } })).toBe('ok');
    });

    it('holds across an upgrade of the collection, whose old processes may then not write it', async () => {
      const { start } = await system();
      const old = start();
      await old.set({ a: { email: 'x' } });
      const next = start({ upgraded: true });
      expect([await next.set({ b: { email: 'x' } }), await next.set({ b: { email: 'y' } })]).toEqual([
        'email-taken',
        'ok',
      ]);
      expect([await old.set({ c: { email: 'y' } }), await old.run('Find', { email: 'y' })]).toEqual([
        'record-unreadable',
        'record-unreadable',
      ]);
    });
  });

  describe('a checked page', () => {
    it('sees what the commands before it in one batch wrote and removed', async () => {
      const { book, run } = (await system()).start();
      await book('a', 0, 10);
      const outcomes = [
        book('b', 10, 20),
        book('c', 15, 16),
        run('Cancel', { key: 'a' }),
        book('d', 5, 11),
        book('e', 5, 10),
      ];
      expect(await Promise.all(outcomes)).toEqual(['ok', 'taken', 'ok', 'taken', 'ok']);
      const counted = [
        book('f', 30, 31, 'BookIfFree'),
        book('g', 31, 32, 'BookIfFree'),
        run('Cancel', { key: 'b' }),
        book('h', 32, 33, 'BookIfFree'),
      ];
      expect(await Promise.all(counted)).toEqual(['ok', 'full', 'ok', 'ok']);
    });

    it('reads further where a batch has taken all of its rows, and does not end the batch', async () => {
      const { start, store } = await system();
      const keys = Array.from({ length: 30 }, (_, at) => `k${at + 10}`);
      const first = start();
      await Promise.all(keys.map((key, at) => first.book(key, at, at + 1)));
      let commits = 0;
      const { runtime, send } = open({ ...store, commit: (...given) => ++commits && store.commit(...given) }, rooms());
      await runtime.migrate();
      commits = 0;
      const taken = await Promise.all(keys.map(() => send('TakeFirst', { room: 'r' })));
      expect(taken.map(({ result }) => result.key)).toEqual(keys);
      expect(taken.findIndex(({ result }) => !result.more)).toBe(29);
      expect(commits).toBeLessThan(10);
    });

    it('costs nothing where no page is checked', async () => {
      const { start, store } = await system();
      await start({ checked: false }).book('a', 0, 1);
      expect((await readAll(store, OWN.prefixes)).size).toBe(0);
    });
  });
}
