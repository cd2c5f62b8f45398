import { expect, it } from 'vitest';
import { postgres } from '../../../runtime/index.js';
import { pageStatement } from '../../../runtime/stores/postgres/page.js';
import { describePostgres, freshName, postgresUrl, sql } from '../../support/postgres.js';
import { open } from '../conformance/harness.js';
import { catalogue, PAGES } from '../conformance/pages.js';

const ROWS = 20_000;

function nodesOf(plan) {
  return [plan, ...(plan.Plans ?? []).flatMap(nodesOf)];
}

describePostgres('a page', () => {
  it('reads about a page of rows, through an index, wherever its cursor stands', async () => {
    const schema = freshName();
    const store = postgres({ url: postgresUrl, schema });
    const queries = [];
    const { runtime, send, ask } = open(
      { ...store, page: (query) => queries.push(query) && store.page(query) },
      catalogue(20),
    );
    const things = Array.from({ length: ROWS }, (_, at) => ({
      id: `k${at}`,
      group: at % 50 === 0 ? null : `g${at % 20}`,
      name: at % 7 === 0 ? null : `n${at % 1000}`,
      ...(at % 3 && { rank: at % 11 }),
      score: at % 997,
      on: at % 9 < 4,
    }));
    for (let at = 0; at < ROWS; at += 4000) await send('Replace', { drop: [], add: things.slice(at, at + 4000) });
    await runtime.drain();
    const tables = await sql('SELECT tablename FROM pg_tables WHERE schemaname = $1', [schema]);
    await sql(`ANALYZE ${tables.map(({ tablename }) => `${schema}."${tablename}"`)}`);

    for (const name of Object.keys(PAGES).flatMap((page) => [`${page}View`, `${page}Collection`])) {
      for (const group of ['g3', null]) {
        queries.length = 0;
        const input = { group, groups: ['g3', 'g4'], least: 100, most: group && 900 };
        for (let [page, after] = [0, null]; page < 16; page++)
          after = (await ask(name, { ...input, after })).result.next;
        for (const query of queries.filter((_, at) => at % 5 === 0)) {
          const { text, values } = pageStatement(schema, query);
          const [{ 'QUERY PLAN': plans }] = await sql(`EXPLAIN (ANALYZE, FORMAT JSON) ${text}`, values);
          const scans = nodesOf(plans[0].Plan).filter((node) => node['Relation Name']);
          const read = scans.reduce(
            (sum, node) => sum + node['Actual Rows'] + (node['Rows Removed by Filter'] ?? 0),
            0,
          );
          expect(
            scans.map((node) => node['Node Type']),
            name,
          ).not.toContain('Seq Scan');
          expect(read, `${name} in ${group}`).toBeLessThan(250);
        }
      }
    }
  });
});
