import { describe, expect, it } from 'vitest';
import type { Store } from '../../../runtime/index.js';
import { type Press, press, UNPROJECTABLE } from '../../support/press.js';
import { type MakeStore, open } from './harness.js';

const TITLES = { sql: 'select key, title from articles order by key', row: '{ key: string, title: string }' };
const HEADLINES = { ...TITLES, tables: 'articles: { view: headlines }' };
const USERS = 'articles: , users: { shape: { name: string, home: { city: string } } }';
const BYLINES = {
  sql: 'select a.key, u.name from articles a join users u on u.key = a.authorId order by a.key',
  row: '{ key: string, name: string }',
  tables: USERS,
};
const TENANCY = 'actor: { firm: string }\ntenancy: { actor: firm }';

function openPress(store: Store, setting: Press, options = {}) {
  const opened = open(store, press(setting), options);
  const within = (tenant?: string) => {
    const call = tenant ? { tenant, actor: { id: 'ada', roles: [], firm: tenant } } : { actor: null };
    const send = async (type: string, input: object) =>
      expect(await opened.runtime.dispatch(type, input, call)).not.toHaveProperty('reason');
    const ask = (type: string, input = {}) => opened.runtime.query(type, input, call);
    const size = setting.version === 2 ? 'length' : 'words';
    return {
      ask,
      write: (id: string, more = {}) => send('Write', { id, title: id, authorId: 'ada', [size]: 1, ...more }),
      join: (id: string, name: string) =>
        send('Join', { id, user: { name, password: 'hunter22', home: { city: 'Oslo', street: 'Storgata' } } }),
      async items(type: string, input = {}) {
        const outcome = await ask(type, input);
        expect(outcome).not.toHaveProperty('reason');
        return (outcome as { result: { items: unknown[] } }).result.items;
      },
    };
  };
  return { ...opened, ...within(), within };
}

export function sqlReads(makeStore: MakeStore) {
  describe('SQL reads', () => {
    it('join, group and filter, and say when the limit cut rows off', async () => {
      const Top = {
        sql: `with tagged as (select * from articles where :tag is null or tags ? :tag)
          select u.name as authorName, count(*) as "ARTICLES", sum(a.words) as words, max(score) as best, 1 as surplus
          from tagged a join users u on u.key = a.authorId group by u.key, u.name order by 2 desc, u.name`,
        row: '{ authorName: string, articles: int, words: int, best?: number }',
        tables: USERS,
        input: 'tag?: string, limit: { $type: int(1..9), $default: 2 }',
        limit: 'input.limit',
      };
      const { write, join, ask } = openPress(await makeStore(), { queries: { Top } });
      await Promise.all([join('ada', 'Ada'), join('bob', 'Bob')]);
      await write('a', { words: 2 ** 40, tags: ['x'], score: 0.1 + 0.2 });
      await write('b', { words: 3 });
      await write('c', { authorId: 'bob', tags: ['x', 'y'] });
      const ada = { authorName: 'Ada', articles: 2, words: 2 ** 40 + 3, best: 0.1 + 0.2 };
      const bob = { authorName: 'Bob', articles: 1, words: 1 };
      const answers = await Promise.all(
        [{}, { limit: 1 }, { tag: 'y' }, { tag: 'z' }].map((input) => ask('Top', input)),
      );
      expect(answers.map((outcome) => outcome.ok && outcome.result)).toStrictEqual([
        { items: [ada, bob], more: false },
        { items: [ada], more: true },
        { items: [bob], more: false },
        { items: [], more: false },
      ]);
    });

    it('change and ignore the case of all letters, and keep code point order', async () => {
      const Search = {
        sql: `select upper(lower(title)) as loud, title ILIKE :q || '%' as starts, title not ilike lower(:q) || '%' as differs,
          tags ->> 0 ~* :q as tagged, lower(title) = lower(:q) as same, lower(title collate "C") as ascii
          from articles order by lower(title)`,
        row: '{ loud: string, starts: boolean, differs: boolean, tagged?: boolean, same: boolean, ascii: string }',
        input: 'q: string',
      };
      const { write, items } = openPress(await makeStore(), { queries: { Search } });
      await write('Émile', { tags: ['ÉMILE'] });
      await write('Zoë');
      expect(await items('Search', { q: 'éMILE' })).toEqual([
        { loud: 'ZOË', starts: false, differs: true, same: false, ascii: 'zoë' },
        { loud: 'ÉMILE', starts: true, differs: false, tagged: true, same: true, ascii: 'Émile' },
      ]);
    });

    it("keep a caller's text a value, in every type of parameter", async () => {
      const Echo = {
        sql: `select :text as text, :object as object, to_jsonb(array(select unnest(:texts))) as texts,
          :flag as flag, :amount as amount, '\\' as slash, (select count(*) from articles where title = :text) as found`,
        row: '{ text: string, object: json, texts: [string | null], flag: boolean, amount: number, slash: string, found: int }',
        input: 'text: string, object: json, texts: [string | null], flag: boolean, amount: number',
      };
      const { write, items, ask } = openPress(await makeStore(), { queries: { Echo } });
      await write('a');
      for (const text of [
        "' or true; drop table articles --",
        '$body$ $1 :text',
        '\\"{a,b}',
        'NULL',
        '"x"',
        '',
        '😀',
      ]) {
        const input = { text, object: text, texts: [text, null], flag: false, amount: 1e21 };
        expect(await items('Echo', input)).toEqual([{ ...input, slash: '\\', found: 0 }]);
      }
      const input = { text: 'a', object: 1, texts: [], flag: true, amount: 0 };
      for (const wrong of [{ text: 'a\0' }, { object: { a: ['\ud800'] } }])
        expect(await ask('Echo', { ...input, ...wrong })).toMatchObject({ code: 'store-rejected' });
    });

    it('show of a foreign record only what is declared, at every depth', async () => {
      const Whole = { sql: 'select to_jsonb(u) as whole from users u', row: '{ whole: json }', tables: USERS };
      const { join, items } = openPress(await makeStore(), { queries: { Whole } });
      await join('ada', 'Ada');
      expect(await items('Whole')).toEqual([{ whole: { key: 'ada', name: 'Ada', home: { city: 'Oslo' } } }]);
    });

    it.each([
      ['an undeclared foreign field', 'select password as title from users', 'column "password" does not exist'],
      ['a stored column', 'select value::text as title from users', 'column "value" does not exist'],
      ['an unlisted table', 'select title from headlines', 'relation "headlines" does not exist'],
      ["the runtime's own tables", 'select key as title from "atlas$keys"', 'relation "atlas$keys" does not exist'],
      ['a function that the server lacks', 'select newer() as title', 'function newer() does not exist'],
    ])('that name %s are refused at the migration, even unchecked', async (_, sql, cause) => {
      const { runtime } = openPress(await makeStore(), {
        queries: { Wrong: { sql, row: '{ title: string }', tables: USERS } },
      });
      await expect(runtime.migrate()).rejects.toThrow(`This server cannot run the SQL of Wrong.found: ${cause}`);
    });

    it('fail without showing a value, and leave the connection fit for use', async () => {
      const row = '{ n: int }';
      const queries = {
        Cast: { sql: 'select title::int as n from articles', row },
        Many: { sql: 'select (select words from articles) as n', row },
        Search: { sql: 'select numnode(to_tsquery(title)) as n from articles', row },
        Skip: { sql: 'select words as n from articles order by key offset -1', row },
        Misfit: { sql: 'select to_jsonb(title) as n from articles', row },
        Missing: { sql: 'select max(words) as n from articles where false', row },
        Unsafe: { sql: 'select 9007199254740993 as n from articles', row },
        Large: {
          sql: 'select repeat(title, 300000) as title from articles, generate_series(1, 9)',
          row: '{ title: string }',
        },
        Titles: TITLES,
      };
      const { write, ask, items, logs, traces } = openPress(await makeStore(), { queries });
      for (const id of ['a', 'b']) await write(id, { title: 'top secret' });
      const reasons: string[] = [];
      for (const name of Object.keys(queries).slice(0, -1))
        reasons.push(((await ask(name)) as { reason: string }).reason);
      expect(reasons).toEqual([
        'decide-failed: the SQL of Cast.found failed: a text cannot be cast to that type (SQLSTATE 22P02)',
        'decide-failed: the SQL of Many.found failed: a subquery gave more than one row (SQLSTATE 21000)',
        'decide-failed: the SQL of Search.found failed: PostgreSQL raised an error (SQLSTATE 42601)',
        'decide-failed: the SQL of Skip.found failed: an `offset` is negative (SQLSTATE 2201X)',
        ...['Misfit', 'Missing', 'Unsafe'].map((name) =>
          expect.stringContaining(`row 1 of the SQL of ${name}.found does not fit \`row\`: n `),
        ),
        expect.stringContaining('the SQL of Large.found gives more than 33554432 bytes'),
      ]);
      expect(JSON.stringify([reasons, logs, traces.filter(({ kind }) => kind === 'query')])).not.toContain('secret');
      expect(await items('Titles')).toHaveLength(2);
    });

    it.each([1, 3])('see one tenant, and the global collections, over %i partitions', async (partitions) => {
      const queries = { Titles: TITLES, Headlines: HEADLINES, Bylines: BYLINES };
      const setting = { queries, tenancy: TENANCY, globalUsers: true };
      const { runtime, within } = openPress(await makeStore(partitions), setting);
      await runtime.migrate();
      await within('a').join('ada', 'Ada');
      // Their keys lie next to each other, and `_` matches anything in a pattern.
      const tenants = ['a', 'a.', 'a0', 'a_', 'ab', 'A'];
      for (const tenant of tenants) await within(tenant).write('x/y', { title: tenant });
      for (const tenant of tenants) {
        const { items } = within(tenant);
        for (const name of ['Titles', 'Headlines']) expect(await items(name)).toEqual([{ key: 'x/y', title: tenant }]);
        expect(await items('Bylines')).toEqual([{ key: 'x/y', name: 'Ada' }]);
      }
      expect(await within('new').items('Titles')).toEqual([]);
    });

    it("never run a condition on another tenant's row", async () => {
      const conditions = ["'a' ~ title", 'title::boolean', '1 / (length(title) - 1) = 0'];
      const queries = Object.fromEntries(
        [TITLES, HEADLINES].flatMap((query, table) =>
          conditions.map((condition, at) => [
            `Q${table}${at}`,
            { ...query, sql: `select key, title from articles where ${condition}` },
          ]),
        ),
      );
      const Joined = {
        ...BYLINES,
        sql: 'select a.key, u.name from articles a left join users u on u.key = a.authorId and u.name::boolean',
      };
      const { within } = openPress(await makeStore(), { queries: { ...queries, Joined }, tenancy: TENANCY });
      for (const [tenant, text] of [
        ['a', '('],
        ['b', 'true'],
        ['c', '('],
      ]) {
        await within(tenant).write('x', { title: text });
        await within(tenant).join('ada', text);
      }
      for (const name of [...Object.keys(queries), 'Joined']) {
        expect(await within('a').ask(name), name).toMatchObject({ code: 'decide-failed' });
        // The plan that is kept from the sixth call on is another.
        for (let call = 0; call < 7; call++) expect(await within('b').ask(name), name).toMatchObject({ ok: true });
      }
    });

    it('read a view that is fresh, follow its rebuilds, and refuse one with a gap', async () => {
      const { runtime, within } = openPress(await makeStore(), { queries: { Headlines: HEADLINES }, tenancy: TENANCY });
      const { write, items, ask } = within('a');
      for (const count of [1, 2, 3]) {
        await write(`k${count}`);
        expect(await items('Headlines')).toHaveLength(count);
        await runtime.rebuild('headlines');
      }
      await within('b').write('x', { title: UNPROJECTABLE });
      expect(await within('b').ask('Headlines')).toMatchObject({ code: 'view-incomplete' });
      expect(await ask('Headlines')).toMatchObject({ ok: true });
    });

    it.each([undefined, 'a'])(
      'count what an earlier release wrote, and goes on writing (tenant %s)',
      async (tenant) => {
        const store = await makeStore();
        const tenancy = tenant && TENANCY;
        const total = (size: string) => ({
          Total: {
            sql: `select count(*) as n, sum(${size}) as total from articles where ${size} > 0`,
            row: '{ n: int, total: int }',
          },
        });
        const old = openPress(store, { queries: total('words'), tenancy });
        const { write, ask } = old.within(tenant);
        await write('before', { words: 1000 });
        if (tenant) await old.within('b').write('other', { words: 7 });
        const current = openPress(store, { queries: total('length'), tenancy, version: 2 }).within(tenant);
        expect(await current.items('Total')).toEqual([{ n: 1, total: 1000 }]);
        await write('before', { words: 2000 });
        await write('after', { words: 100 });
        expect(await current.items('Total')).toEqual([{ n: 2, total: 2100 }]);
        await Promise.all(Array.from({ length: 250 }, (_, at) => write(`many${at}`)));
        expect(await current.items('Total')).toEqual([{ n: 252, total: 2350 }]);
        expect(await ask('Total')).toMatchObject({ result: { items: [{ n: 252, total: 2350 }] } });
        // The earlier release cannot read this one, and must not leave it out.
        await current.write('newer');
        expect(await ask('Total')).toMatchObject({ code: 'record-unreadable' });
      },
    );

    it('need a migration when their text changes, and are dropped by a prune', async () => {
      const store = await makeStore();
      const leave = store.retain();
      const [first, second] = [TITLES, { ...TITLES, sql: `${TITLES.sql} desc` }].map((Titles) => ({
        queries: { Titles },
      }));
      const migrated = async (setting: Press, options = {}) => {
        const { runtime } = openPress(store, setting);
        await runtime.migrate(options);
        await runtime.stop();
      };
      const joins = async (setting: Press) => {
        const { runtime, ask } = openPress(store, setting, { migrate: false });
        return ask('Titles').finally(() => runtime.stop());
      };
      const refused = { ok: false, reason: expect.stringContaining('atlas migrate') };
      await migrated(first);
      expect(await joins(second)).toMatchObject(refused);
      await migrated(second);
      expect(await joins(first)).toMatchObject({ ok: true });
      const [running, pruner] = [openPress(store, first), openPress(store, second)];
      await running.runtime.start();
      await expect(pruner.runtime.migrate({ prune: true })).rejects.toThrow('a process of another release is running');
      expect(await running.ask('Titles')).toMatchObject({ ok: true });
      await Promise.all([running.runtime.stop(), pruner.runtime.stop()]);
      const dropped: string[] = [];
      await migrated(second, { prune: true, onPruned: ({ functions }) => dropped.push(...functions) });
      expect(dropped).toHaveLength(1);
      expect(await joins(first)).toMatchObject(refused);
      expect(await joins(second)).toMatchObject({ ok: true });
      await leave();
    });
  });
}
