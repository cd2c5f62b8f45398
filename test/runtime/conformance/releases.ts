import { describe, expect, it, onTestFinished } from 'vitest';
import { registryOf } from '../../support/registry.js';
import { DAY, type MakeStore, open } from './harness.js';

interface Release {
  collection?: string;
  record?: string;
  fact?: string;
  ping?: string;
  /** More top-level YAML, and more of the collection. */
  more?: string;
  owns?: string;
  handlers?: object;
  /** The fields that it adds to a record, fact and timer. */
  value?: (size: number) => object;
}

/** One capability, as a release may have it. By default everything holds `{ size }`. */
function release({
  collection = 'items',
  record = 'size: int',
  fact = 'size: int',
  ping = 'size: int',
  ...rest
}: Release = {}) {
  const { more = '', owns = '', value = (size) => ({ size }), handlers } = rest;
  const spec = `
capability: stock
owns:
  ${collection}: { record: { ${record} }, ${owns} }
emits:
  Placed: { key: string, ${fact} }
${ping && 'sends: { Ping: }'}
commands:
  Put:
    access: public
    input: { key: string, size: int, at?: instant }
    ${ping && 'schedules: [Ping]'}
    examples: [{ name: puts, input: { key: a, size: 1 }, expect: { emits: [Placed] } }]
${ping && `  Ping: { access: internal, input: { ${ping} }, examples: [{ name: pings, input: ${JSON.stringify(pick(value(1), ping))}, expect: { emits: [] } }] }`}
${more}`;
  const pinged = [];
  const commands = {
    Put: ({ input: { key, size, at } }, d) =>
      d.accept({
        write: [d.write(collection, key, pick(value(size), record))],
        emit: [d.fact('Placed', { key, ...pick(value(size), fact) })],
        schedule: at ? [d.schedule('Ping', pick(value(size), ping), at)] : [],
      }),
    Ping: ({ input }, d) => pinged.push(input) && d.accept(),
  };
  return Object.assign(
    registryOf({ spec, handlers: { ...handlers, commands: { ...commands, ...handlers?.commands } } }),
    { pinged },
  );
}

function pick(value, fields: string) {
  return Object.fromEntries(Object.entries(value).filter(([name]) => new RegExp(`\\b${name}\\??:`).test(fields)));
}

const TOMORROW = '2026-03-02T09:00:00Z';
const REACTION = `reactions: { Placed: { needs: { key: string }, examples: [{ name: sees, fact: { key: a }, expect: { emits: [] } }] } }`;
const reacting = (seen) =>
  release({ more: REACTION, handlers: { reactions: { Placed: ({ fact }, d) => seen.push(fact.key) && d.accept() } } });

const upgradeOf = (name, fields, value) =>
  `  ${name}: [{ from: { ${fields} }, examples: [{ name: converts, value: { ${value} }, expect: { grams: 1000 } }] }]`;
const toGrams = ({ size, ...rest }) => ({ ...rest, grams: size * 1000 });

const inGrams = () =>
  release({
    record: 'grams: int',
    ping: 'grams: int',
    owns: 'indexes: [[grams]]',
    value: (size) => ({ size, grams: size * 1000 }),
    more: `upgrades:
${upgradeOf('items', 'size: int', 'size: 1')}
${upgradeOf('Ping', 'size: int', 'size: 1')}
queries:
  Heavy:
    access: public
    input: { least: int, after?: string, skip: { $type: int(0..1000), $default: 0 } }
    output: { keys: [string], next: string | null, count: int }
    reads: { page: { from: items, where: { grams: { gte: input.least } }, order: [grams desc], after: input.after, offset: input.skip, limit: 3, count: true } }`,
    handlers: {
      upgrades: { items: [toGrams], Ping: [toGrams] },
      queries: { Heavy: ({ state }, d) => d.answer(state.page) },
    },
  });

export function releases(makeStore: MakeStore) {
  /** A store with one item, from the first release, which goes on running. */
  async function first() {
    const old = open(await makeStore(), release());
    await old.send('Put', { key: 'a', size: 1 });
    return old;
  }
  /** Stops the first release, and gives a way to start others on its store. */
  async function afterFirst(prepare?) {
    const old = await first();
    onTestFinished(old.store.retain());
    await prepare?.(old);
    await old.runtime.stop();
    return (registry) => open(old.store, registry);
  }

  describe('releases', () => {
    it('starts a new reaction from the deploy, and keeps an old process from passing its facts', async () => {
      const old = await first();
      const seen = [];
      const next = open(old.store, reacting(seen));
      await next.runtime.migrate();
      await old.send('Put', { key: 'b', size: 1, at: '2026-01-01T00:00:00Z' });
      await old.runtime.drain();
      expect((await old.runtime.status()).consumers).toEqual([{ capability: 'stock', lag: 2 }]);
      await next.runtime.drain();
      expect(seen).toEqual(['b']);

      await next.runtime.stop();
      await old.send('Put', { key: 'c', size: 1 });
      await old.runtime.drain();
      expect(await old.runtime.status()).toMatchObject({ consumers: [{ lag: 1 }], deadLetters: 0 });
      await open(old.store, reacting(seen)).runtime.drain();
      expect(seen).toEqual(['b', 'c']);
    });

    it("keeps a reaction's backlog while code that lacks the reaction only looks", async () => {
      const start = await afterFirst();
      const seen = [];
      const next = start(reacting(seen));
      await next.send('Put', { key: 'b', size: 1 });
      await next.runtime.stop();
      await start(release()).runtime.status();
      await start(reacting(seen)).runtime.drain();
      expect(seen).toEqual(['b']);
    });

    it('replays every fact into a new view, through its upgrade', async () => {
      const old = await first();
      const next = open(
        old.store,
        release({
          fact: 'grams: int',
          value: (size) => ({ size, grams: size * 1000 }),
          more: `upgrades:\n${upgradeOf('Placed', 'key: string, size: int', 'key: a, size: 1')}
views: { weights: { row: { key: string, grams: int }, key: key, on: { Placed: { needs: { key: string, grams: int }, key: fact.key } } } }
queries: { All: { access: public, output: { items: [{ grams: int }] }, reads: { page: { view: weights, limit: 10 } } } }`,
          handlers: {
            upgrades: { Placed: [toGrams] },
            views: { weights: { Placed: ({ fact }) => fact } },
            queries: { All: ({ state }, d) => d.answer(state.page) },
          },
        }),
      );
      await next.send('Put', { key: 'b', size: 2 });
      await old.send('Put', { key: 'c', size: 3 });
      expect((await next.ask('All', {})).result.items).toEqual([{ grams: 1000 }, { grams: 2000 }, { grams: 3000 }]);
    });

    it('lets no old process drop a new field, even by writing without a read', async () => {
      const old = await first();
      const next = open(
        old.store,
        release({ record: 'size: int, colour?: string', value: (size) => ({ size, colour: 'red' }) }),
      );
      await next.send('Put', { key: 'b', size: 2 });
      const [kept, refused] = await Promise.all([
        old.send('Put', { key: 'a', size: 5 }),
        old.send('Put', { key: 'b', size: 5 }),
      ]);
      expect([kept.ok, refused.code]).toEqual([true, 'record-unreadable']);
      expect(await next.runtime.read('items', 'b')).toEqual({ size: 2, colour: 'red' });
      expect(await old.runtime.read('items', 'b')).toEqual({ size: 2 });
      const restarted = open(old.store, release());
      expect((await restarted.send('Put', { key: 'b', size: 5 })).code).toBe('record-unreadable');
      await next.runtime.stop();
      await expect(open(old.store, release()).runtime.start()).rejects.toThrow(
        /cannot read the stored records of items: .*colour/,
      );
    });

    it('lets an old process read a record with a new field, by key and in a page, but not write it back', async () => {
      const more = `  Grow:
    access: public
    input: { key: string, by: int }
    output: { size: int }
    reads: { item: { from: items, key: input.key } }
    examples: [{ name: grows, input: { key: a, by: 1 }, expect: { writes: [items/a] } }]
queries: { All: { access: public, output: { items: [{ size: int }] }, reads: { page: { from: items, limit: 10 } } } }`;
      const Grow = ({ input: { key, by }, state: { item } }, d) =>
        d.accept({ write: by ? [d.write('items', key, { size: item.size + by })] : [], result: item });
      const handlers = { commands: { Grow }, queries: { All: ({ state }, d) => d.answer(state.page) } };
      const old = open(await makeStore(), release({ more, handlers }));
      await old.runtime.migrate();
      const next = open(
        old.store,
        release({ record: 'size: int, colour?: string', value: (size) => ({ size, colour: 'red' }) }),
      );
      await next.send('Put', { key: 'b', size: 2 });
      expect((await old.ask('All', {})).result).toEqual({ items: [{ size: 2 }] });
      expect((await old.send('Grow', { key: 'b', by: 0 })).result).toEqual({ size: 2 });
      expect((await old.send('Grow', { key: 'b', by: 1 })).code).toBe('record-unreadable');
      expect(await next.runtime.read('items', 'b')).toEqual({ size: 2, colour: 'red' });
    });

    it('indexes upgraded records in migrate, with progress, and goes on after an interruption', async () => {
      const old = await first();
      await Promise.all(Array.from({ length: 2499 }, (_, at) => old.send('Put', { key: `k${at}`, size: 2 })));
      const interrupted = open(old.store, inGrams());
      await expect(interrupted.runtime.migrate({ onProgress: () => void interrupted.runtime.stop() })).rejects.toThrow(
        /stopped/,
      );
      const progress = [];
      const next = open(old.store, inGrams());
      await next.runtime.migrate({ onProgress: ({ kind, name, done }) => progress.push([kind, name, done]) });
      expect(progress).toEqual([1000, 1500].map((done) => ['collection', 'items', done]));
      expect((await next.ask('Heavy', { least: 2000 })).result.count).toBe(2499);
    });

    it('upgrades each old record once, however many readers wait for it', async () => {
      const old = await first();
      await Promise.all(Array.from({ length: 599 }, (_, at) => old.send('Put', { key: `k${at}`, size: 2 })));
      let indexed = 0;
      const index = (table, upgraded) => {
        indexed += upgraded.length;
        return old.store.index(table, upgraded);
      };
      const next = open({ ...old.store, index }, inGrams());
      const answers = await Promise.all(Array.from({ length: 10 }, () => next.ask('Heavy', { least: 2000 })));
      expect([indexed, ...new Set(answers.map(({ result }) => result.count))]).toEqual([600, 599]);
    });

    it('upgrades records and timers on read, and allows a rollback until the new shape is written', async () => {
      const old = await first();
      await old.send('Put', { key: 'b', size: 2, at: TOMORROW });
      const registry = inGrams();
      const next = open(old.store, registry);
      expect(await next.runtime.read('items', 'a')).toEqual({ grams: 1000 });
      next.clock.now += DAY;
      await next.runtime.drain();
      expect(registry.pinged).toEqual([{ grams: 2000 }]);
      await open(old.store, release()).runtime.migrate();

      await next.send('Put', { key: 'a', size: 3 });
      const rollback = open(old.store, release());
      expect(await rollback.send('Put', { key: 'a', size: 1 })).toMatchObject({
        code: 'record-unreadable',
        reason: expect.stringContaining('newer code wrote version 2'),
      });
      expect(await next.runtime.read('items', 'a')).toEqual({ grams: 3000 });
    });

    it.each([5, 450])('pages by an upgraded field over %i old records, and rewrites none', async (count) => {
      const old = await first();
      await Promise.all(
        Array.from({ length: count }, (_, at) => old.send('Put', { key: `k${at}`, size: 10 + at * 2 })),
      );
      const top = 10 + (count - 1) * 2;
      const next = open(old.store, inGrams());
      const heavy = async (input) => (await next.ask('Heavy', { least: 2000, ...input })).result;
      expect(await heavy({})).toMatchObject({ keys: [1, 2, 3].map((back) => `k${count - back}`), count });
      expect(await old.runtime.read('items', 'k0')).toEqual({ size: 10 });
      await next.send('Put', { key: 'new', size: top - 1 });
      await old.send('Put', { key: 'k0', size: top + 1 });
      const page = await heavy({});
      expect(page).toMatchObject({ keys: ['k0', `k${count - 1}`, 'new'], count: count + 1 });
      expect((await heavy({ after: page.next })).keys).toEqual([2, 3, 4].map((back) => `k${count - back}`));
      expect((await heavy({ skip: 2 })).keys).toEqual(['new', `k${count - 2}`, `k${count - 3}`]);
    });

    it('refuses a shape that stored values do not fit, and takes one that they do', async () => {
      const start = await afterFirst();
      const refused = start(release({ record: 'size: int(2..)' }));
      await expect(refused.runtime.migrate()).rejects.toThrow(/records of items: in version 1, size .*`upgrades:`/);
      expect(await refused.runtime.ready()).toBe(false);
      expect(await start(release({ record: 'size: int(1..)' })).runtime.read('items', 'a')).toEqual({ size: 1 });
    });

    it('names every change that it is refused for, though the old code still runs', async () => {
      const old = await first();
      await old.send('Put', { key: 'b', size: 2, at: TOMORROW });
      const { runtime } = open(old.store, release({ record: 'size: int(2..)', fact: 'size: int(2..)', ping: '' }));
      await expect(runtime.migrate()).rejects.toThrow(
        /records of items.*\n.*type Placed.*\n.*type Ping.*\nNothing was changed/,
      );
    });

    it('refuses to lose a collection, unless it is renamed or retired', async () => {
      const start = await afterFirst();
      await expect(start(release({ collection: 'goods' })).runtime.migrate()).rejects.toThrow(/`renamedFrom: items`/);
      expect(
        await start(release({ collection: 'goods', owns: 'renamedFrom: items' })).runtime.read('goods', 'a'),
      ).toEqual({ size: 1 });
      expect(
        await start(release({ collection: 'goods', more: 'retired: [items]' })).runtime.read('goods', 'a'),
      ).toBeNull();
    });

    it('refuses to strand a timer, and delivers one that was stranded on purpose once its handler is back', async () => {
      const start = await afterFirst((old) => old.send('Put', { key: 'b', size: 2, at: TOMORROW }));
      await expect(start(release({ ping: '' })).runtime.migrate()).rejects.toThrow(
        /timers of type Ping: it has no handler for them/,
      );
      const without = start(release({ ping: '', more: 'retired: [Ping]' }));
      without.clock.now += DAY;
      await without.runtime.drain();
      expect(await without.runtime.deadLetters.list()).toMatchObject([{ type: 'Ping', code: 'unknown-command' }]);
      const registry = release();
      await start(registry).runtime.drain();
      expect([registry.pinged, await without.runtime.deadLetters.list()]).toEqual([[{ size: 2 }], []]);
    });

    it('creates nothing with migrate: false', async () => {
      const store = await makeStore();
      const waiting = open(store, release(), { migrate: false });
      expect(await waiting.send('Put', { key: 'a', size: 1 })).toMatchObject({
        code: 'store-failed',
        reason: expect.stringContaining('migrate'),
      });
      await waiting.runtime.migrate();
      expect((await waiting.send('Put', { key: 'a', size: 1 })).ok).toBe(true);
      await expect(open(store, reacting([]), { migrate: false }).runtime.status()).rejects.toThrow(
        /not been migrated for this release/,
      );
      const renamed = release({ collection: 'goods', more: 'retired: [items]' });
      await expect(open(store, renamed, { migrate: false }).runtime.start()).rejects.toThrow(
        /not been migrated for this release/,
      );
    });
  });
}
