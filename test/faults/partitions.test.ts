import { expect, it, onTestFinished, vi } from 'vitest';
import { postgres, type Store } from '../../runtime/index.js';
import { firstChoice } from '../../runtime/tenants/directory.js';
import { open } from '../runtime/conformance/harness.js';
import { fillTenant, openFirms } from '../runtime/conformance/tenants.js';
import { describePostgres, freshName, postgresUrl, sql } from '../support/postgres.js';
import { registryOf } from '../support/registry.js';
import { range, signal, until } from './support/until.js';

/** One tenant for each of so many partitions. */
const spread = (count: number) =>
  range(count).map((partition) => `t${range(999).find((at) => firstChoice(`t${at}`, count) === partition)}`);

function cluster(partitions: number) {
  const schema = freshName();
  const storeOf = (count = partitions) => postgres({ url: postgresUrl, schema, partitions: count, poolSize: 6 });
  async function start(variant?, options = {}, store = storeOf()) {
    const process = openFirms(store, variant, { clock: undefined, ...options });
    await process.runtime.migrate();
    return process;
  }
  return { schema, storeOf, start };
}

/** A store whose method, in one partition, goes through `around`. */
function wrapped(store: Store, partition: number, method: keyof Store, around): Store {
  const wrap = (inner: Store) => ({
    ...inner,
    [method]: (...given) => around(() => inner[method](...given), given[0]),
  });
  const base = partition === 0 ? wrap(store) : store;
  return {
    ...base,
    partition: (number) => (number === partition ? wrap(store.partition(number)) : store.partition(number)),
  };
}

async function isIdle({ runtime }) {
  return (await runtime.status()).consumers.every(({ lag }) => lag === 0);
}

describePostgres('partitions', () => {
  it('are shared out, and taken over from a process that stops', async () => {
    const { start } = cluster(4);
    const processes = [await start(), await start()];
    const tenants = spread(4);
    for (const tenant of tenants) await processes[0].found(tenant);
    await Promise.all(processes.map(({ runtime }) => runtime.start()));
    const reactions = () =>
      processes.map(
        ({ traces }) => traces.filter(({ kind, capability }) => kind === 'reaction' && capability === 'work').length,
      );
    async function round() {
      for (const { traces } of processes) traces.length = 0;
      await Promise.all(tenants.map((tenant) => processes[0].as(tenant).run('Note', { key: 'a' })));
      await until('all have been delivered', () => reactions()[0] + reactions()[1] === 4);
      return reactions();
    }
    await until('each delivers two partitions', async () => (await round())[0] === 2);
    await processes[1].runtime.stop();
    expect(await round()).toEqual([4, 0]);
  });

  it('go on while one is stuck in its backlog', async () => {
    const { start, storeOf } = cluster(3);
    const [, stuck, other] = spread(3);
    const [reached, freed] = [signal(), signal()];
    const store = wrapped(storeOf(), 1, 'readLog', (proceed) => {
      reached.raise();
      return freed.raised.then(proceed);
    });
    const process = await start(undefined, {}, store);
    onTestFinished(() => freed.raise());
    await (await process.found(stuck)).run('Note', { key: 'a' });
    await process.runtime.start();
    await reached.raised;
    const firm = await process.found(other);
    await firm.run('Note', { key: 'a' });
    await until('the other tenant is served', async () => (await firm.marks()).length > 0);
    expect(await process.as(stuck).marks()).toEqual([]);
  });

  it('can grow, which moves no tenant, also beside a process that knows fewer', async () => {
    const { start, storeOf, schema } = cluster(1);
    const old = await start();
    const [, early, late] = spread(3);
    await (await old.found(early)).run('Note', { key: 'a', size: 1 });
    await expect(openFirms(storeOf(3), {}, { migrate: false }).runtime.start()).rejects.toThrow(
      /has 1 of 3 partitions/,
    );
    const next = await start(undefined, {}, storeOf(3));
    await (await next.found(late)).run('Note', { key: 'a', size: 1 });
    for (const [at, { as }] of [next, old].entries())
      for (const tenant of [early, late])
        expect((await as(tenant).run('Note', { key: 'a', size: at + 2 })).result).toEqual({ was: at + 1 });
    const keysIn = async (name) => (await sql(`SELECT key FROM "${name}".notes`)).map(({ key }) => key);
    expect([await keysIn(schema), await keysIn(`${schema}$p2`)]).toEqual([[`${early}/a`], [`${late}/a`]]);
  });

  it('finish a migration that was killed between two of them, and lose no fact meanwhile', async () => {
    const { start, storeOf } = cluster(3);
    const withoutReaction = (spec: string) => spec.replace(/reactions:\n {2}Noted: \{ needs: \{ key.*\n/, '');
    const old = await start({ edit: withoutReaction });
    const tenants = spread(3);
    for (const tenant of tenants) await old.found(tenant);
    const dying = wrapped(storeOf(), 1, 'commit', (proceed, { records }) =>
      records.some(({ table }) => table.name === 'atlas$contracts') ? Promise.reject(new Error('killed')) : proceed(),
    );
    const killed = openFirms(dying, { version: 2 });
    await expect(killed.runtime.migrate()).rejects.toThrow('killed');
    await killed.runtime.stop();
    await expect(openFirms(storeOf(), { version: 2 }, { migrate: false }).runtime.start()).rejects.toThrow(
      /atlas migrate/,
    );
    for (const tenant of tenants) expect((await old.as(tenant).run('Note', { key: 'a', size: 1 })).ok).toBe(true);
    await old.runtime.drain();
    const next = await start({ version: 2 });
    for (const tenant of tenants) await old.as(tenant).run('Note', { key: 'a', size: 2 });
    await next.runtime.drain();
    // The last partition had recorded the release before the kill, so its reaction began then.
    expect(await Promise.all(tenants.map(async (tenant) => (await next.as(tenant).marks()).length))).toEqual([1, 1, 2]);
    for (const tenant of tenants) expect((await next.as(tenant).ask('Row', { key: 'a' })).result.found.total).toBe(3);
    expect(await isIdle(next)).toBe(true);
  });

  it('do not look idle while a message crosses from one to the base', async () => {
    const { start, storeOf } = cluster(2);
    const worker = await start();
    await (await worker.found(spread(2)[1])).run('Note', { key: 'a' });
    let cross = async () => {};
    const store = wrapped(storeOf(), 1, 'sequence', (proceed) => cross().then(proceed));
    const watcher = await start(undefined, {}, store);
    // The base has been counted by the time that the partition is.
    cross = async () => {
      cross = async () => {};
      const { delivery } = worker.engine.partitions[1];
      const next = () => delivery.backlog(() => true);
      for (let backlog = await next(); backlog.behind.length > 0; backlog = await next())
        for (const follower of backlog.behind) await delivery.step(follower, backlog);
    };
    expect(await isIdle(watcher)).toBe(false);
  });

  it('answer a reader of a view who comes while its process is leaving that view to the owner', async () => {
    const { start, storeOf } = cluster(2);
    const [, tenant] = spread(2);
    const owner = await start();
    const firm = await owner.found(tenant);
    const resumed = signal();
    let isHeld = false;
    const store = wrapped(storeOf(), 1, 'load', (proceed, [{ table }]) =>
      isHeld && table.name === 'atlas$cursors' ? resumed.raised.then(proceed) : proceed(),
    );
    const standby = await start(undefined, {}, store);
    await firm.run('Note', { key: 'a', size: 1 });
    await owner.runtime.drain();
    await firm.run('Note', { key: 'a', size: 2 });
    const { views, delivery } = standby.engine.partitions[1];
    const [projector, backlog] = [views.projectors.get('sizes'), await delivery.backlog(() => true)];
    isHeld = true;
    const yielding = delivery.step(projector, backlog, true);
    const step = vi.spyOn(projector, 'step');
    const answer = standby.as(tenant).ask('Row', { key: 'a' });
    await until('the reader has joined that step', () => step.mock.calls.length > 0);
    resumed.raise();
    expect([await yielding, await answer]).toMatchObject(['peer', { result: { found: { total: 3 } } }]);
  });

  it('look up a tenant once for all the commands that are sent into it', async () => {
    const { start, storeOf } = cluster(2);
    const [, tenant] = spread(2);
    let lookups = 0;
    const store = wrapped(storeOf(), 0, 'load', (proceed, refs) => {
      if (refs.some(({ table }) => table.name === 'atlas$tenants')) lookups++;
      return proceed();
    });
    const process = await start(undefined, {}, store);
    const firm = await process.found(tenant);
    await firm.run('Note', { key: 'a' });
    await process.runtime.drain();
    await Promise.all(range(50).map(() => process.as(undefined).run('Greet', { tenant })));
    lookups = 0;
    await process.runtime.drain();
    expect([lookups, (await firm.marks()).length]).toEqual([1, 51]);
  });

  it("check a tenant's read of a global record", async () => {
    const { start, storeOf } = cluster(2);
    const admin = await start();
    await admin.as(undefined).run('Price', { cents: 5 });
    const [, tenant] = spread(2);
    await admin.found(tenant);
    let once = () => admin.as(undefined).run('Price', { cents: 9 });
    const store = wrapped(storeOf(), 1, 'commit', async (proceed, { messages }) => {
      if (messages?.length) await once();
      if (messages?.length) once = async () => {};
      return proceed();
    });
    await (await start(undefined, {}, store)).as(tenant).run('Buy');
    await admin.runtime.drain();
    expect(await admin.runtime.read('bills', tenant)).toEqual({ lines: ['charged 9'] });
  });

  it('find a global record by a unique value from the first migration on', async () => {
    const examples = 'examples: [{ name: runs, input: {}, expect: { writes: [] } }]';
    const plans = {
      spec: `
capability: plans
scope: global
owns: { plans: { record: { code: string }, unique: [{ fields: [code], or: code-taken }] } }
commands: { Offer: { access: public, input: {}, overwrites: [plans], rejects: [code-taken], ${examples} } }`,
      handlers: { commands: { Offer: (_, d) => d.accept({ write: [d.write('plans', 'basic', { code: 'b' })] }) } },
    };
    const shop = {
      spec: `
capability: shop
queries:
  Plan:
    access: public
    input: { code: string }
    output: { found: boolean }
    reads: { plan: { from: plans, by: { code: input.code }, shape: { code: string } } }`,
      handlers: { queries: { Plan: ({ state }, d) => d.answer({ found: state.plan !== null }) } },
    };
    const tenancy = { spec: 'tenancy: { actor: id }', file: 'common.shapes.yaml' };
    const { runtime, send } = open(cluster(2).storeOf(), registryOf(plans, shop, tenancy));
    await send('Offer', {});
    const answer = await runtime.query('Plan', { code: 'b' }, { actor: null, tenant: spread(2)[1] });
    expect(answer).toMatchObject({ result: { found: true } });
  });
});

describePostgres('erasing a tenant', () => {
  it.each([
    ['a command', /"name":"notes"/, ({ as }, tenant) => as(tenant).run('Note', { key: 'ours-late' })],
    ['a reaction', /"name":"notes"/, ({ runtime }) => runtime.drain()],
    ['a projection', /"total"/, ({ as }, tenant) => as(tenant).ask('Row', { key: 'a' })],
  ])('leaves nothing in any table, though %s commits late', async (_name, pattern, work) => {
    const { start, storeOf, schema } = cluster(2);
    const [, tenant] = spread(2);
    const operator = await start();
    await fillTenant(operator, tenant, 'ours');
    await operator.as(tenant).run('Note', { key: 'ours', size: 2 });
    await operator.runtime.rebuild('sizes');
    await start({ version: 2 });
    await operator.as(tenant).run('Note', { key: 'ours', size: 3 });
    const [reached, resumed] = [signal(), signal()];
    const store = wrapped(storeOf(), 1, 'commit', async (proceed, commit) => {
      if (!pattern.test(JSON.stringify(commit))) return proceed();
      reached.raise();
      return resumed.raised.then(proceed);
    });
    const late = work(await start(undefined, {}, store), tenant);
    await reached.raised;
    await operator.runtime.tenants.erase(tenant);
    resumed.raise();
    await late;
    const tables = await sql(
      `SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_tables WHERE schemaname = ANY($1)`,
      [[schema, `${schema}$p1`]],
    );
    const holding = [];
    for (const { name } of tables)
      if ((await sql(`SELECT FROM ${name} t WHERE t::text ~ $1`, [`\\mours|\\m${tenant}\\M`])).length > 0)
        holding.push(name);
    // What the global capability has made of the tenant's facts is its own.
    expect(holding.filter((name) => !/bills|usage/.test(name))).toEqual([]);
    expect(tables.length).toBeGreaterThan(40);
  });
});
