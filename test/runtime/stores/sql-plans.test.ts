// What only a server shows of SQL reads: their plans, and that its settings change no answer.
import pg from 'pg';
import { describe, expect, it, onTestFinished } from 'vitest';
import { catalogOf } from '../../../runtime/decide/catalog.js';
import { postgres } from '../../../runtime/index.js';
import { parameterTypes, selectStatement } from '../../../runtime/stores/postgres/select-statement.js';
import { describePostgres, freshName, postgresUrl, sql } from '../../support/postgres.js';
import { press } from '../../support/press.js';
import { open } from '../conformance/harness.js';

const row = '{ key: string }';
const USERS = 'articles: , users: { shape: { name: string } }';
const VIEW = 'headlines: { view: headlines }';

/** Each with its argument, and what must be in the conditions or definitions of the indexes that its plan uses. */
const PLANNED = {
  ByKey: [{ sql: 'select key from articles where key = :v', input: 'v: string' }, 'a7', [/key\b.* = /]],
  ByText: [
    { sql: 'select key from articles where authorId = :v order by words desc', input: 'v: string' },
    'u7',
    [/authorId/],
  ],
  ByInt: [{ sql: 'select key from articles where words = :v', input: 'v: int' }, 7, [/words/]],
  ByNumber: [{ sql: 'select key from articles where score between :v and :v + 1', input: 'v: number' }, 7.5, [/score/]],
  ByTag: [{ sql: 'select key from articles where tags ? :v', input: 'v: string' }, 't7', [/tags.* \? /]],
  ByTags: [{ sql: 'select key from articles where tags @> :v', input: 'v: [string]' }, '["t7"]', [/tags.* @> /]],
  Joined: [
    {
      sql: 'select u.key from articles a join users u on u.key = a.authorId where a.words = :v',
      input: 'v: int',
      tables: USERS,
    },
    7,
    [/words/, /key\b.* = .*authorId/],
  ],
  ViewByInt: [{ sql: 'select key from headlines where size = :v', input: 'v: int', tables: VIEW }, 7, [/size = /]],
  ViewByKey: [{ sql: 'select key from headlines where key = :v', input: 'v: string', tables: VIEW }, 'a7', [/id = /]],
  ViewByWord: [
    { sql: 'select key from headlines where words ? :v', input: 'v: string', tables: VIEW },
    't7',
    [/words \? /],
  ],
} as const;

const nodesOf = (plan) => [plan, ...(plan.Plans ?? []).flatMap(nodesOf)];

async function connect() {
  const client = new pg.Client(postgresUrl);
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

describePostgres('SQL reads on a server', () => {
  describe.each([undefined, 'tenancy: { members: users }'])('with %s', (tenancy) => {
    it('use the declared indexes, in a plan for one call and in a kept one', async () => {
      const queries = Object.fromEntries(Object.entries(PLANNED).map(([name, [query]]) => [name, { ...query, row }]));
      const [registry, schema] = [press({ queries, tenancy }), freshName()];
      await open(postgres({ url: postgresUrl, schema }), registry).runtime.migrate();
      const catalog = catalogOf(registry);
      const client = await connect();
      const [prefix, rows] = [tenancy ? "n % 2 || '/' ||" : '', 'FROM generate_series(1, 10000) n'];
      await client.query(`
        INSERT INTO ${schema}.articles SELECT ${prefix} 'a' || n, 1, 1, jsonb_build_object('title', repeat('x', 200),
          'authorId', 'u' || n % 1000, 'words', n, 'score', n + 0.5, 'tags', jsonb_build_array('t' || n)) ${rows};
        INSERT INTO ${schema}.users SELECT ${prefix} 'u' || n, 1, 1, jsonb_build_object('name', repeat('x', 200)) ${rows};
        INSERT INTO ${schema}."${catalog.view('headlines').table.name}"
          SELECT ${tenancy ? `${prefix} 'a' || n,` : ''} 'a' || n, repeat('x', 200), n, jsonb_build_array('t' || n) ${rows}`);
      for (const { name } of catalog.tables) await client.query(`VACUUM ANALYZE ${schema}."${name}"`);

      for (const select of catalog.selects.values()) {
        const [, value, wanted] = PLANNED[select.label.split('.')[0]];
        const { text } = selectStatement(schema, { select });
        await client.query(`DEALLOCATE ALL; PREPARE planned (${parameterTypes(select)}) AS ${text}`);
        for (const mode of ['force_custom_plan', 'force_generic_plan']) {
          await client.query(`SET plan_cache_mode = ${mode}`);
          const explained = await client.query(
            `EXPLAIN (ANALYZE, FORMAT JSON) EXECUTE planned ('${value}', 101, '1', '1/', NULL)`,
          );
          const nodes = nodesOf(explained.rows[0]['QUERY PLAN'][0].Plan);
          const conditions = nodes.map((node) => node['Index Cond'] ?? '');
          const what = `${select.label} with ${mode}`;
          for (const pattern of wanted) expect(conditions, what).toContainEqual(expect.stringMatching(pattern));
          expect(nodes[0]['Actual Rows'], what).toBeGreaterThan(0);
          // The search for records of other versions must scan nothing either.
          expect(
            nodes.filter((node) => node['Node Type'] === 'Seq Scan' || node['Rows Removed by Filter'] > 9),
            what,
          ).toEqual([]);
        }
      }
    });
  });

  it("give one answer whatever the server's settings are", async () => {
    const schema = freshName();
    await sql(
      `CREATE SCHEMA ${schema}_other; CREATE FUNCTION ${schema}_other.upper(text) RETURNS text RETURN 'shadowed'`,
    );
    const settings = {
      search_path: `${schema}_other,pg_catalog`,
      TimeZone: 'Pacific/Kiritimati',
      DateStyle: 'German,DMY',
      IntervalStyle: 'iso_8601',
      extra_float_digits: -9,
      standard_conforming_strings: 'off',
    };
    const options = Object.entries(settings).map(([name, value]) => `-c ${name}=${value}`);
    const Settled = {
      sql: `select upper('a') as upper, date_trunc('day', :at::timestamptz) as day, :at::timestamptz::date::text as date,
        interval '1 day'::text as span, 0.1::float8 + 0.2::float8 as sum, length('\\n') as size, :none is null as none`,
      row: '{ upper: string, day: instant, date: date, span: string, sum: number, size: int, none: boolean }',
      input: 'at: instant, none?: string',
    };
    const url = `${postgresUrl}?options=${encodeURIComponent(options.join(' '))}`;
    const { ask } = open(postgres({ url, schema }), press({ queries: { Settled } }));
    const same = {
      upper: 'A',
      day: '2026-03-01T00:00:00.000Z',
      date: '2026-03-01',
      span: '1 day',
      sum: 0.1 + 0.2,
      size: 2,
    };
    for (const none of ['given', undefined]) {
      expect(await ask('Settled', { at: '2026-03-01T23:00:00Z', none })).toMatchObject({
        result: { items: [{ ...same, none: none === undefined }] },
      });
    }
  });

  it("try no condition on another tenant's row, even when they scan the whole table", async () => {
    // It costs one operator, and so less than comparing the tenant does.
    const Matching = { sql: "select key from headlines where 'a' ~ title", row, tables: VIEW };
    const registry = press({ queries: { Matching }, tenancy: 'actor: { firm: string }\ntenancy: { actor: firm }' });
    const url = `${postgresUrl}?options=${encodeURIComponent('-c enable_indexscan=off -c enable_bitmapscan=off')}`;
    const { runtime } = open(postgres({ url, schema: freshName() }), registry);
    await runtime.migrate();
    const at = (firm: string) => ({ tenant: firm, actor: { id: 'ada', roles: [], firm } });
    for (const [firm, title] of [
      ['broken', '('],
      ['sound', 'a'],
    ])
      await runtime.dispatch('Write', { id: 'x', title, authorId: 'ada', words: 1 }, at(firm));
    expect(await runtime.query('Matching', {}, at('broken'))).toMatchObject({ code: 'decide-failed' });
    for (let call = 0; call < 7; call++)
      expect(await runtime.query('Matching', {}, at('sound'))).toMatchObject({ result: { items: [{ key: 'x' }] } });
  });

  it('are cancelled when they run too long, and are not started for a caller who is no member', async () => {
    const sql = 'select count(*)::text as key from articles, generate_series(1, 99999) a, generate_series(1, 99999) b';
    const registry = press({ queries: { Slow: { sql, row, access: 'user' } }, tenancy: 'tenancy: { members: users }' });
    const schema = freshName();
    await open(postgres({ url: postgresUrl, schema }), registry).runtime.migrate();
    const { runtime } = open(postgres({ url: postgresUrl, schema, timeoutMs: 4000 }), registry);
    const as = (id: string) => ({ tenant: 'a', actor: { id, roles: [] } });
    const user = { name: 'Ada', password: 'secret', home: { city: 'Oslo', street: 'Storgata' } };
    await runtime.dispatch('Join', { id: 'ada', user }, as('ada'));
    await runtime.dispatch('Write', { id: 'a', title: 'a', authorId: 'ada', words: 1 }, as('ada'));
    expect(await runtime.query('Slow', {}, as('bob'))).toMatchObject({ code: 'forbidden' });
    expect(await runtime.query('Slow', {}, as('ada'))).toMatchObject({ code: 'query-timeout' });
  });

  it("leave an index that refuses no write once its field's type has changed", async () => {
    const schema = freshName();
    const registry = press({ queries: { Keys: { sql: 'select key from articles', row } } });
    await open(postgres({ url: postgresUrl, schema }), registry).runtime.migrate();
    const others = [1e300, -1e300, 0.5, 'text', true, null, [], [1], {}];
    const written = await sql(
      `INSERT INTO ${schema}.articles SELECT n, 1, 1, jsonb_build_object('words', v, 'score', v, 'tags', v)
       FROM jsonb_array_elements($1) WITH ORDINALITY given (v, n) RETURNING key`,
      [JSON.stringify(others)],
    );
    expect(written).toHaveLength(others.length);
  });
});
