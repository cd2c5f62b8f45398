import pg from 'pg';
import { describe, expect, it, onTestFinished } from 'vitest';
import { postgres } from '../../../runtime/index.js';
import { FORMAT_VERSION } from '../../../runtime/stores/postgres/migrations.js';
import { capabilitySql } from '../../../runtime/stores/postgres/schema-sql.js';
import { describePostgres, freshDatabase, freshName, postgresUrl, sql } from '../../support/postgres.js';
import { registryOf } from '../../support/registry.js';
import { open, openBank } from '../conformance/harness.js';
import { catalogue } from '../conformance/pages.js';

const DEFINITIONS = `
  SELECT indexdef AS definition FROM pg_indexes WHERE tablename LIKE 'things%'
  UNION ALL SELECT definition FROM pg_views WHERE schemaname = 'atlas_read'
  UNION ALL SELECT concat_ws(' ', table_name, column_name, data_type, collation_name, is_nullable)
    FROM information_schema.columns WHERE table_name LIKE 'things%' ORDER BY 1`;

describe('postgres()', () => {
  it('says what is wrong with its options', () => {
    expect(() => postgres({ url: undefined })).toThrow(/DATABASE_URL, check that it is set/);
    expect(() => postgres({ url: 'postgres://127.0.0.1/x', schema: 'x'.repeat(64) })).toThrow(/1 to 63 bytes/);
  });
});

describePostgres('the PostgreSQL store', () => {
  it('creates exactly the tables and indexes that schema.sql shows, and works on ones made from it', async () => {
    const [migrated, byHand] = [await freshDatabase(), await freshDatabase()];
    const registry = catalogue();
    await open(postgres({ url: migrated }), registry).runtime.migrate();
    await sql(capabilitySql(registry.capabilities[0]), undefined, byHand);
    const definitions = await sql(DEFINITIONS, [], migrated);
    expect(definitions.length).toBeGreaterThan(20);
    expect(await sql(DEFINITIONS, [], byHand)).toEqual(definitions);
    await open(postgres({ url: byHand }), registry).runtime.migrate();
    expect(await sql(`SELECT FROM pg_proc WHERE proname = 'things$apply'`, [], byHand)).toHaveLength(1);
  });

  it("works through the caller's pool of one connection, whatever its type parsers, and leaves it open", async () => {
    const pool = new pg.Pool({
      connectionString: postgresUrl,
      max: 1,
      types: { getTypeParser: (oid) => (oid === 25 ? String : () => 'parsed') },
    });
    onTestFinished(() => pool.end());
    const { runtime, send, ask, traced } = await openBank(() => postgres({ pool, schema: freshName() }));
    await runtime.start();
    await send('Deposit', { account: 'a', amount: 2 }, 'id');
    expect((await ask('Totals', {})).result.items).toEqual([{ account: 'a', total: 2 }]);
    await traced(({ kind }) => kind === 'reaction');
    await runtime.stop();
    expect((await pool.query(`SELECT 'open'::text AS state`)).rows).toEqual([{ state: 'open' }]);
  });

  it('stays exact where the default isolation is serializable', async () => {
    const url = await freshDatabase();
    await sql(`ALTER DATABASE ${new URL(url).pathname.slice(1)} SET default_transaction_isolation = serializable`);
    const both = [await openBank(() => postgres({ url })), await openBank(() => postgres({ url }))];
    await Promise.all(
      both.map(async ({ runtime, send }) => {
        await runtime.start();
        for (let round = 0; round < 40; round++)
          expect((await send('Deposit', { account: 'a', amount: 1 })).ok).toBe(true);
      }),
    );
    await both[0].runtime.drain();
    expect((await both[0].runtime.read('trails', 'a')).amounts).toHaveLength(80);
  });

  it('refuses a newer storage format, and changes nothing', async () => {
    const schema = freshName();
    await (await openBank(() => postgres({ url: postgresUrl, schema }))).runtime.migrate();
    await sql(`UPDATE ${schema}."atlas$format" SET version = version + 1`);
    const { runtime } = open(postgres({ url: postgresUrl, schema }), catalogue());
    await expect(runtime.migrate()).rejects.toThrow(`storage format ${FORMAT_VERSION + 1}, from a newer Atlas`);
    expect(await sql('SELECT to_regclass($1) AS found', [`${schema}.things`])).toEqual([{ found: null }]);
  });

  it('refuses a database that is not UTF-8', async () => {
    const name = freshName();
    await sql(`CREATE DATABASE ${name} ENCODING LATIN1 TEMPLATE template0 LOCALE_PROVIDER libc`);
    const { runtime } = await openBank(() => postgres({ url: new URL(name, postgresUrl).href }));
    await expect(runtime.migrate()).rejects.toThrow(/encoding is LATIN1/);
  });

  it('keeps names that SQL would cut short or misread apart', async () => {
    const long = 'n'.repeat(70);
    const fields = ['xmin', 'key', 'stored', 'select', 'first "name"', '__proto__', `${long}a`, `${long}b`];
    const row = `{ id: int, ${fields.map((field) => `${JSON.stringify(field)}: string`).join(', ')} }`;
    const spec = `
capability: names
owns: { ${long}a: { record: { n: int } }, ${long}b: { record: { n: int } } }
emits: { Said: ${row} }
commands:
  Say: { access: public, input: { row: json }, emits: [Said], examples: [{ name: says, input: { row: 1 }, expect: { sends: [] } }] }
views:
  ${long}: { row: ${row}, key: id, indexes: [[stored]], on: { Said: { needs: ${row}, key: fact.id } } }
queries:
  All:
    access: public
    output: { page: json, one: json, none: json }
    reads:
      page: { view: ${long}, order: [stored], limit: 5 }
      one: { view: ${long}, key: { const: '7' } }
      none: { view: ${long}, key: { const: seven } }`;
    const Say = ({ input }, d) =>
      d.accept({
        write: [d.write(`${long}a`, 'k', { n: 1 }), d.write(`${long}b`, 'k', { n: 2 })],
        emit: [d.fact('Said', input.row)],
      });
    const handlers = {
      commands: { Say },
      views: { [long]: { Said: ({ fact }) => fact } },
      queries: { All: ({ state }, d) => d.answer(state) },
    };
    const { runtime, send, ask } = open(
      postgres({ url: postgresUrl, schema: freshName() }),
      registryOf({ spec, handlers }),
    );
    const said = Object.fromEntries([['id', 7], ...fields.map((field) => [field, field])]);
    await send('Say', { row: said });
    expect((await ask('All', {})).result).toEqual({ page: { items: [said], next: null }, one: said, none: null });
    expect([await runtime.read(`${long}a`, 'k'), await runtime.read(`${long}b`, 'k')]).toEqual([{ n: 1 }, { n: 2 }]);
  });

  it('blames only the command whose value the database refuses', async () => {
    const schema = freshName();
    const { runtime, send } = await openBank(() => postgres({ url: postgresUrl, schema }));
    await runtime.migrate();
    await sql(`CREATE INDEX ON ${schema}.accounts ((100 / ((value -> 'balance')::int - 13)))`);
    await sql(`CREATE INDEX ON ${schema}.trails ((100 / ((value -> 'amounts' -> 0)::int - 7)))`);
    const outcomes = await Promise.all(
      [1, 13, 7, 2].map((amount) => send('Deposit', { account: `a${amount}`, amount })),
    );
    expect(outcomes.map(({ params }) => params?.code)).toEqual([undefined, '22012', undefined, undefined]);
    await runtime.drain();
    expect(await runtime.deadLetters.list()).toMatchObject([{ code: 'store-rejected', payload: { amount: 7 } }]);
    expect([await runtime.read('trails', 'a1'), await runtime.read('trails', 'a2')]).toMatchObject([
      { amounts: [1] },
      { amounts: [2] },
    ]);
  });
});
