import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SYSTEM } from '../../../runtime/index.js';
import { NOTICE_TOPIC } from '../../../runtime/transaction/notices.js';
import { board } from '../../support/board.js';
import { firms } from '../../support/firms.js';
import { commit, reading, watching } from '../../support/watching.js';
import { type MakeStore, open, START } from './harness.js';

const [ADA, BOB] = ['ada', 'bob'].map((id) => ({ id, roles: [] }));

/** The queries of the firms, all live, and one that reads a global collection from within a tenant. */
const liveFirms = () =>
  firms({
    edit: (spec) =>
      spec
        .replace('Notes: &page\n', '$&    live: true\n')
        .replace(/^ {2}(Row|Nick|Roles|Usage): \{/gm, '$& live: true,')
        .replace(
          'found: { view: sizes, key: input.key }',
          'found: { from: plans, key: input.key, shape: { cents: int } }',
        ),
  });

export function live(makeStore: MakeStore) {
  /** One runtime writes and another watches. Neither is started. */
  async function pair(registry = board(), options = {}, partitions = 1) {
    const store = await makeStore(partitions);
    const [{ runtime: writer, clock }, watcher] = [open(store, registry), open(store, registry, options)];
    await writer.migrate();
    const runs = (type: string) => watcher.traces.filter((entry) => entry.type === type).length;
    return { ...watcher, writer, clock, runs };
  }

  describe('live queries', () => {
    it('answers at once, and again after each change, through a rejection too', async () => {
      const { runtime, writer } = await pair();
      const card = watching(runtime, 'Card', 'a');
      expect(await card.next()).toBe('no-card');
      await commit(writer, 'Put', { key: 'a', text: 'one' });
      expect(await card.next()).toBe('one');
      await commit(runtime, 'Put', { key: 'a', text: 'two' });
      expect(await card.next()).toBe('two');
      await commit(writer, 'Remove', { key: 'a' });
      expect(await card.next()).toBe('no-card');
    });

    it('gives no outcome for a commit that leaves the answer as it was', async () => {
      const { runtime, writer, traced } = await pair();
      await commit(writer, 'Put', { key: 'a', text: 'one' });
      const card = watching(runtime, 'Card', 'a');
      await card.next();
      const next = card.next();
      await commit(writer, 'Put', { key: 'a', text: 'one', lane: 'done' });
      await traced(({ type }) => type === 'Card', 2);
      await commit(writer, 'Put', { key: 'a', text: 'two' });
      expect(await next).toBe('two');
    });

    it('gives a slow reader only the latest answer, and runs nothing for it meanwhile', async () => {
      const { runtime, writer, runs } = await pair();
      const [slow, quick] = [watching(runtime, 'Card', 'a'), watching(runtime, 'Cards')];
      await Promise.all([slow.next(), quick.next()]);
      for (const text of ['1', '2', '3'])
        await commit(writer, 'Put', { key: 'a', text }).then(() => quick.until([text]));
      expect(runs('Card')).toBe(1);
      expect(await slow.next()).toBe('3');
    });

    it('runs no watcher of another key, group, or collection', async () => {
      const { runtime, writer, runs } = await pair();
      const others = [
        watching(runtime, 'Card', 'b'),
        watching(runtime, 'Lane', 'done'),
        watching(runtime, 'Posts', 'done'),
      ];
      const [cards, posts] = [watching(runtime, 'Cards'), watching(runtime, 'OnePost', 'a')];
      for (const one of [...others, cards, posts]) await one.next();
      for (const other of others) void other.next();
      for (const text of ['1', '2']) {
        for (const type of ['Draft', 'Put', 'Post']) await commit(writer, type, { key: 'a', text });
        await Promise.all([cards.until([text]), posts.until(text)]);
      }
      expect(['Card', 'Lane', 'Posts'].map(runs)).toEqual([1, 1, 1]);
    });

    it('ends up with what a query gives, after any series of commits', async () => {
      const { runtime, writer } = await pair();
      const [keys, lanes] = [
        ['a', 'b', 'c'],
        ['todo', 'done'],
      ];
      const watched = [
        ...['Card', 'Linked', 'OnePost'].flatMap((type) => keys.map((key) => [type, key])),
        ...['Lane', 'Posts', 'PostsAsTheyStand'].flatMap((type) => lanes.map((lane) => [type, lane])),
        ['Cards', ''],
      ].map(([type, key]) => ({ type, key, watch: watching(runtime, type, key), shown: undefined }));
      const step = fc.record({
        type: fc.constantFrom('Put', 'Overwrite', 'Remove', 'Post'),
        input: fc.record({
          key: fc.constantFrom(...keys),
          lane: fc.constantFrom(...lanes),
          text: fc.constantFrom(...keys),
        }),
      });
      for (const steps of fc.sample(fc.array(step, { minLength: 1, maxLength: 2 }), { seed: 16, numRuns: 20 })) {
        await Promise.all(steps.map(({ type, input }) => commit(writer, type, input)));
        for (const one of watched) {
          const outcome = await writer.query(one.type.replace('AsTheyStand', ''), { key: one.key }, { actor: null });
          const expected = outcome.ok ? (outcome.result as { found: unknown }).found : outcome.code;
          if (JSON.stringify(expected) !== JSON.stringify(one.shown)) await one.watch.until(expected);
          one.shown = expected;
        }
      }
    });

    it.each(['Posts', 'PostsAsTheyStand'])(
      'keeps the view of %s up to date where no runtime is started',
      async (type) => {
        const { runtime, writer } = await pair();
        const posts = watching(runtime, type, 'todo');
        expect(await posts.next()).toEqual([]);
        await commit(writer, 'Post', { key: 'a', text: 'one' });
        expect(await posts.next()).toEqual(['one']);
      },
    );

    it('follows a view into a gap, and through the rebuild that closes it', async () => {
      let isBroken = true;
      const Posted = ({ fact }) => (isBroken ? null.text : fact);
      const { runtime, writer } = await pair(board({ Posted }));
      const post = watching(runtime, 'OnePost', 'a');
      expect(await post.next()).toBe(null);
      await commit(writer, 'Post', { key: 'a', text: 'one' });
      expect(await post.next()).toBe('view-incomplete');
      isBroken = false;
      await writer.rebuild('posts');
      expect(await post.next()).toBe('one');
      await commit(writer, 'Post', { key: 'a', text: 'two' });
      expect(await post.next()).toBe('two');
    });

    it('ends with the refusal of a call that can never be answered', async () => {
      const { runtime } = await pair();
      const refused = { 'unknown-query': ['Still', 'Nothing', 'Put'], unauthenticated: ['Own'] };
      for (const [code, types] of Object.entries(refused))
        for (const type of types) {
          const watch = watching(runtime, type);
          expect([await watch.next(), await watch.next()]).toEqual([code, 'the end']);
        }
      const invalid = reading(runtime.watch('Card', { key: 1 }, { actor: null }));
      expect([await invalid.next(), await invalid.next()]).toEqual(['invalid-input', 'the end']);
    });

    it('has a limit of its own, and frees the place of a watcher that ends', async () => {
      const { runtime } = await pair(board(), { maxWatchers: 2 });
      const stop = new AbortController();
      const [aborted, stopped] = [watching(runtime, 'Cards', '', { signal: stop.signal }), watching(runtime, 'Cards')];
      await Promise.all([aborted.next(), stopped.next()]);
      const third = watching(runtime, 'Cards');
      expect([await third.next(), await third.next()]).toEqual(['unavailable', 'the end']);
      await commit(runtime, 'Draft', { key: 'a' });
      const ending = aborted.next();
      stop.abort();
      expect(await ending).toBe('the end');
      expect(await watching(runtime, 'Cards', 'x'.repeat(5000)).next()).toBe('unavailable');
      expect(await watching(runtime, 'Cards').next()).toEqual([]);
      expect(await Promise.all([stopped.next(), runtime.stop()])).toEqual(['the end', undefined]);
    });

    it('logs a notice only for what a live query reads, and with none of its data', async () => {
      const { writer, store } = await pair();
      const notices = async () =>
        store.readLog({
          topics: [NOTICE_TOPIC],
          after: 0,
          upTo: (await store.sequence()).head,
          limit: 9,
          maxBytes: 1e6,
        });
      const before = (await notices()).length;
      await commit(writer, 'Draft', { key: 'a' });
      await commit(
        writer,
        'Put',
        { key: 'private', lane: 'private', text: 'private' },
        { actor: { id: 'private', roles: [] } },
      );
      await writer.prune();
      expect(await notices()).toHaveLength(before + 1);
      expect(JSON.stringify(await notices())).not.toContain('private');
    });

    it('follows the commits of a release that has no live query', async () => {
      const { runtime, store } = await pair();
      const card = watching(runtime, 'Card', 'a');
      await card.next();
      const earlier = open(store, board({ edit: (spec) => spec.replace('live: true, ', '') })).runtime;
      await commit(earlier, 'Put', { key: 'a', text: 'one' });
      expect(await card.next()).toBe('one');
    });
  });

  describe.each([1, 3])('live queries of tenants in %i partitions', (partitions) => {
    async function firm() {
      const rig = await pair(liveFirms(), {}, partitions);
      const act = (tenant: string, type: string, input = {}, actor: object = ADA) =>
        commit(rig.writer, type, input, { actor, tenant });
      const watch = (tenant: string, type: string, input = {}, actor = ADA) =>
        reading(rig.runtime.watch(type, input, { actor, tenant }));
      return { ...rig, act, watch };
    }
    const TENANTS = ['acme', 'globex', 'initech'];

    it("follows each tenant's commands, reactions, tasks and timers, and runs no other tenant's watcher", async () => {
      const { act, watch, writer, clock, traces } = await firm();
      for (const tenant of ['idle', ...TENANTS]) await act(tenant, 'Found');
      for (const idle of [watch('idle', 'Notes'), watch('idle', 'Totals')])
        await idle.next().then(() => void idle.next());
      for (const tenant of TENANTS) {
        const [note, rows] = [watch(tenant, 'Nick', { nick: 'n' }), watch(tenant, 'Rows')];
        expect([await note.next(), (await rows.next()).count]).toEqual([null, 0]);
        const marked = (...marks: string[]) => note.until({ nick: 'n', size: 1, marks, $key: 'a' });
        await act(tenant, 'Note', { key: 'a', nick: 'n', size: 1, at: new Date(clock.now + 1000).toISOString() });
        await marked();
        expect((await rows.next()).count).toBe(1);
        await writer.drain();
        await marked('reaction', 'task saw 1');
        clock.now += 1000;
        await writer.drain();
        await marked('reaction', 'task saw 1', 'timer');
      }
      expect(clock.now).toBe(START + 3000);
      expect(traces.filter(({ tenant }) => tenant === 'idle')).toHaveLength(2);
    });

    it('follows a global collection from within a tenant, and a global view that tenants feed', async () => {
      const { act, watch, writer, runtime } = await firm();
      const usage = reading(runtime.watch('Usage', {}, { actor: null }));
      expect(await usage.next()).toEqual({ items: [] });
      for (const [at, tenant] of TENANTS.entries()) {
        await act(tenant, 'Found');
        const plan = watch(tenant, 'Row', { key: 'basic' });
        await plan.next();
        await commit(writer, 'Price', { cents: at });
        expect(await plan.next()).toEqual({ cents: at });
        await act(tenant, 'Note', { key: 'a', size: 1 });
        expect((await usage.next()).items).toHaveLength(at + 1);
      }
    });

    it("ends a dismissed member's watch with the refusal, and shows a guest their new roles", async () => {
      const { act, watch } = await firm();
      const roles = watch('globex', 'Roles');
      expect(await roles.next()).toEqual([]);
      await act('globex', 'Found');
      expect(await roles.next()).toEqual(['admin']);
      await act('globex', 'Hire', { key: 'bob' });
      const notes = watch('globex', 'Notes', {}, BOB);
      await notes.next();
      await act('globex', 'Dismiss', { key: 'bob' });
      expect([await notes.next(), await notes.next()]).toEqual(['forbidden', 'the end']);
    });

    it("ends the members' watches of a tenant that is erased, and shows others an empty one", async () => {
      const { act, watch, writer } = await firm();
      await act('globex', 'Found');
      await act('globex', 'Note', { key: 'a' });
      await writer.drain();
      const [member, system] = [watch('globex', 'Notes'), watch('globex', 'Notes', {}, SYSTEM)];
      expect([(await member.next()).count, (await system.next()).count]).toEqual([1, 1]);
      // It ends after its first step, so the tenant is closed and its records are still there.
      const onProgress = () => expect.unreachable('cut short');
      await expect(writer.tenants.erase('globex', { onProgress })).rejects.toThrow('cut short');
      expect([await member.next(), await member.next(), (await system.next()).count]).toEqual([
        'forbidden',
        'the end',
        0,
      ]);
    });
  });
}

/** Not on the memory store, which runs no SQL. */
export function liveSql(makeStore: MakeStore) {
  it('a live SQL read follows each collection and view that it joins', async () => {
    const joined = `
  Joined:
    <<: *query
    reads:
      found:
        sql: select c.text || ' ' || p.text as text from cards c join posts p on p.lane = c.lane where c.key = :key
        tables: { cards: , posts: { view: posts } }
        with: { key: input.key }
        row: { text: string }
        limit: 10
`;
    const [store, registry] = [await makeStore(), board({ edit: (spec) => spec + joined })];
    const [writer, watcher] = [open(store, registry).runtime, open(store, registry).runtime];
    await commit(writer, 'Put', { key: 'a', text: 'card' });
    const rows = watching(watcher, 'Joined', 'a');
    expect(await rows.next()).toEqual([]);
    await commit(writer, 'Post', { key: 'p', text: 'post' });
    expect(await rows.next()).toEqual(['card post']);
    await commit(writer, 'Put', { key: 'a', text: 'edited' });
    expect(await rows.next()).toEqual(['edited post']);
  });
}
