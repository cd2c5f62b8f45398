// Reading from two workers, which share no snapshot.
import { expect, it, onTestFinished } from 'vitest';
import { SYSTEM } from '../../runtime/index.js';
import { firstChoice } from '../../runtime/tenants/directory.js';
import { rig } from '../faults/support/rig.js';
import { range } from '../faults/support/until.js';
import { clinic, PATIENT } from '../support/clinic.js';
import { sql } from '../support/postgres.js';
import { registryOf } from '../support/registry.js';
import { citusUrl, describeCitus, dropAfterwards, moveAway, onCitus, placeOf } from './cluster.js';

const setter = (name: string) => `
owns: { ${name}: { record: { n: int } } }
commands:
  Set${name}: { access: internal, input: { n: int }, examples: [{ name: sets, input: { n: 1 }, expect: { writes: [${name}/a] } }] }`;
const set = (name: string) => ({
  commands: { [`Set${name}`]: ({ input }, d) => d.accept({ write: [d.write(name, 'a', input)] }) },
});

const registry = registryOf(
  { file: 'common.shapes.yaml', spec: 'actor: { org?: string }\ntenancy: { actor: org }' },
  { spec: `capability: plans\nscope: global${setter('plans')}`, handlers: set('plans') },
  {
    spec: `capability: bills${setter('bills')}
queries:
  Pair:
    access: internal
    reads: { plan: { from: plans, key: { const: a }, shape: { n: int } }, bill: { from: bills, key: { const: a } } }
    output: { plan: int | null, bill: int | null }
    answer: { plan: state.plan.n, bill: state.bill.n }
  Twice:
    access: internal
    reads: { bill: { from: bills, key: { const: a } }, page: { from: bills, limit: 1 } }
    output: { bill: int | null, page: [int] }
    answer: { bill: state.bill.n, page: state.page.items.*.n }
  Joined:
    access: internal
    reads:
      bill: { from: bills, key: { const: a } }
      pairs:
        sql: select p.n as plan, b.n as bill, to_timestamp(b.n)::text as at from bills b left join plans p using (key)
        tables: { bills: , plans: { shape: { n: int } } }
        row: { plan: int, bill: int, at: string }
        limit: 1
    output: { pairs: json }
    answer: { pairs: state.pairs.items }
  Zoned:
    access: internal
    reads:
      found: { sql: 'select to_timestamp(n)::text as at from bills', tables: { bills: }, row: { at: string }, limit: 1 }
    output: { at: [string] }
    answer: { at: state.found.items.*.at }`,
    handlers: set('bills'),
  },
);

const tenant = range(9)
  .map(String)
  .find((name) => firstChoice(name, 2) === 1);

async function twoWorkers(registry) {
  const { open, schema } = rig(citusUrl, dropAfterwards());
  const runtime = await open({ registry, postgres: { partitions: 2 } });
  await moveAway(`${schema}$p1`, schema);
  return { runtime, schema };
}

/** Runs `between` once, just before or after the first load of the next snapshot. */
function interrupt(runtime, when: 'before' | 'after', between: () => Promise<unknown>) {
  const store = runtime.engine.partitions[1].services.store;
  const { snapshot } = store;
  store.snapshot = (work, use) => {
    store.snapshot = snapshot;
    let done: Promise<unknown> | undefined;
    const once = () => (done ??= between());
    const load = (session) => async (refs) => {
      if (when === 'before') await once();
      return session.load(refs).finally(once);
    };
    return snapshot((session) => work({ ...session, load: load(session) }), use);
  };
}

describeCitus('a query on Citus', () => {
  it('starts again when a global record changes between two workers', async () => {
    const { runtime } = await twoWorkers(registry);
    const call = { actor: SYSTEM, tenant };
    // The plan always changes first, so no moment has a bill that is ahead of it.
    const raise = async (n: number) => {
      await runtime.dispatch('Setplans', { n }, call);
      await runtime.dispatch('Setbills', { n }, call);
    };
    await raise(1);
    interrupt(runtime, 'before', () => raise(2));
    expect(await runtime.query('Pair', {}, call)).toMatchObject({ result: { plan: 2, bill: 2 } });
    interrupt(runtime, 'after', () => raise(3));
    expect(await runtime.query('Twice', {}, call)).toMatchObject({ result: { bill: 2, page: [2] } });
    interrupt(runtime, 'before', () => raise(4));
    expect(await runtime.query('Joined', {}, call)).toMatchObject({ result: { pairs: [{ plan: 4, bill: 4 }] } });
  });

  it("runs SQL in UTC, whatever the worker's time zone is", async () => {
    const { runtime, schema } = await twoWorkers(registry);
    const call = { actor: SYSTEM, tenant };
    const { url } = await placeOf(`${schema}$p1`);
    const alter = async (change: string) => {
      await sql(`ALTER SYSTEM ${change}`, undefined, url);
      await sql('SELECT pg_reload_conf()', undefined, url);
    };
    onTestFinished(() => alter('RESET TimeZone'));
    await alter("SET TimeZone = 'Asia/Tokyo'");
    for (const type of ['Setplans', 'Setbills']) await runtime.dispatch(type, { n: 1 }, call);
    const at = '1970-01-01 00:00:01+00';
    for (let calls = 0; calls < 7; calls++) {
      expect(await runtime.query('Zoned', {}, call)).toMatchObject({ result: { at: [at] } });
      expect(await runtime.query('Joined', {}, call)).toMatchObject({ result: { pairs: [{ at }] } });
    }
  });
});

describeCitus('the read schema on Citus', () => {
  it('joins the partitions of two workers', async () => {
    const { runtime, schema } = await twoWorkers(clinic({ tenants: true }));
    const tenants = range(4).map(String);
    for (const tenant of tenants)
      await runtime.dispatch('Put', { key: 'a', record: PATIENT }, { actor: SYSTEM, tenant });
    await runtime.drain();
    const rows = await onCitus(
      `SELECT tenant, family, puts FROM ${schema}_read.patients JOIN ${schema}_read.patients$view USING (tenant, key) ORDER BY 1`,
    );
    const family = { name: 'Eve', children: [{ name: 'Tom', children: [] }] };
    expect(rows).toEqual(tenants.map((tenant) => ({ tenant, family, puts: '1' })));
  });
});
