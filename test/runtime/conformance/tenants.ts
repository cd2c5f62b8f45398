import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { type Store, SYSTEM } from '../../../runtime/index.js';
import { OWN } from '../../../runtime/stores/own-tables.js';
import { firms, POISON, UNPROJECTABLE } from '../../support/firms.js';
import { registryOf } from '../../support/registry.js';
import { DAY, type MakeStore, open, START } from './harness.js';

const TOMORROW = new Date(START + DAY).toISOString();
/** Some are prefixes of others, or differ only in case. With three partitions, they do not all share one. */
const TENANTS = ['acme', 'acme.b', 'acme-', 'Acme', 'acm'];

export function openFirms(store: Store, variant?: Parameters<typeof firms>[0], options = {}) {
  const process = open(store, firms(variant), options);
  const { runtime } = process;
  function as(tenant: string | undefined, id = 'ada', roles: string[] = []) {
    const actor = { id, roles };
    return {
      run: (type: string, input = {}, key?: string) => runtime.dispatch(type, input, { actor, tenant, id: key }),
      ask: (type: string, input = {}) => runtime.query(type, input, { actor, tenant }),
      marks: async () => (await runtime.read('notes', 'a', { tenant }))?.marks,
    };
  }
  async function found(tenant: string) {
    expect(await as(tenant).run('Found')).toMatchObject({ ok: true });
    return as(tenant);
  }
  return { ...process, as, found };
}

/** Leaves something of every kind. */
export async function fillTenant({ found, as, runtime }: ReturnType<typeof openFirms>, tenant: string, word: string) {
  await as(undefined).run('Price', { cents: 5 });
  const firm = await found(tenant);
  await firm.run('Note', { key: word, nick: word, size: 1, at: TOMORROW }, word);
  await firm.run('NoteIfFew', { key: `${word}-few` });
  for (const size of [POISON, UNPROJECTABLE]) await firm.run('Note', { key: `${word}-${size}`, size });
  await firm.run('Buy');
  await runtime.drain();
  await firm.run('Note', { key: `${word}-undelivered`, at: TOMORROW });
  return firm;
}

const key = fc.constantFrom('a', 'b', 'c', 'b/a', '/');
const note = fc.record(
  { key, nick: fc.constantFrom('x', 'y'), size: fc.constantFrom(1, 2, 3, 3, 4, POISON), at: fc.constant(TOMORROW) },
  { requiredKeys: ['key', 'size'] },
);
const step = (type: string, input: fc.Arbitrary<object>, weight = 1) => ({
  weight,
  arbitrary: fc.tuple(fc.constant(type), input),
});
const STEP = fc.oneof(
  step('Note', note, 8),
  step('Note', fc.record({ key, size: fc.constant(UNPROJECTABLE) })),
  step('NoteIfFew', note, 2),
  step('Forget', fc.record({ key })),
  step('Hire', fc.constant({ key: 'bob' })),
  step('Buy', fc.constant({})),
  step('Peek', fc.constant({}), 6),
  ...['Notes', 'BySize', 'Rows', 'Totals'].map((type) => step(type, fc.constant({}))),
  step('Row', fc.record({ key })),
  step('Nick', fc.record({ nick: fc.constantFrom('x', 'y') })),
);
const CALL = fc.record({
  tenant: fc.constantFrom(...TENANTS.slice(0, 3)),
  who: fc.constantFrom('ada', 'ada', 'ada', 'bob'),
  id: fc.constantFrom(undefined, undefined, 'k1', 'k2'),
  step: STEP,
});

/** `runs` is that of the property test. */
export function tenants(makeStore: MakeStore, runs: number) {
  describe.each([1, 3])('tenants in %i partitions', (partitions) => {
    async function system(variant?: Parameters<typeof firms>[0]) {
      const store = await makeStore(partitions);
      onTestFinished(store.retain());
      return openFirms(store, variant);
    }

    it('each get the outcomes that they would get alone', async () => {
      /** The calls of one round share a batch, but each tenant has at most one in it. Gives what each tenant saw. */
      async function play(rounds, only?: string) {
        const { runtime, as, found, clock } = await system();
        const seen = Object.fromEntries((only ? [only] : TENANTS.slice(0, 3)).map((tenant) => [tenant, []]));
        await as(undefined).run('Price', { cents: 5 });
        for (const tenant of Object.keys(seen)) await found(tenant);
        async function call({ tenant, who, id, step: [type, input] }) {
          const isCommand = runtime.registry.capabilities.some(({ commands }) =>
            commands.some(({ name }) => name === type),
          );
          let outcome = await (isCommand ? as(tenant, who).run(type, input, id) : as(tenant, who).ask(type, input));
          for (; outcome.result?.next; outcome = await as(tenant, who).ask(type, { after: outcome.result.next }))
            seen[tenant].push(outcome.result.items);
          seen[tenant].push({ ...outcome, id: undefined });
        }
        for (const [calls, pause] of rounds) {
          await Promise.all(calls.filter(({ tenant }) => tenant in seen).map(call));
          if (pause === 'day') clock.now += DAY;
          if (pause) await runtime.drain();
        }
        await runtime.drain();
        for (const [tenant, outcomes] of Object.entries(seen)) {
          const letters = await runtime.deadLetters.list({ tenant });
          outcomes.push(
            letters.map(({ kind, payload }) => JSON.stringify([kind, payload])).sort(),
            await runtime.read('bills', tenant),
          );
          for await (const { kind, key, value } of runtime.tenants.export(tenant))
            if (kind === 'record') outcomes.push([key, value]);
        }
        expect(await runtime.tenants.list()).toEqual(Object.keys(seen).sort());
        await runtime.stop();
        return seen;
      }
      const round = fc.tuple(
        fc.uniqueArray(CALL, { selector: ({ tenant }) => tenant, minLength: 2 }),
        fc.constantFrom('', '', 'drain', 'day'),
      );
      const property = fc.asyncProperty(fc.array(round, { minLength: 16, maxLength: 16 }), async (rounds) => {
        const together = await play(rounds);
        for (const [tenant, outcomes] of Object.entries(together))
          expect(sortingMarks(outcomes)).toEqual(sortingMarks((await play(rounds, tenant))[tenant]));
      });
      await fc.assert(property, { seed: 15, numRuns: runs, endOnFailure: true });
    });

    it('refuse a missing or malformed tenant, and tell an outsider nothing', async () => {
      const { as, found, runtime } = await system();
      await found('acme');
      for (const tenant of [undefined, '', 'a/b', 'a b', 'é', 'x'.repeat(65), 7])
        expect((await as(tenant).run('Note')).code).toBe('tenant-required');
      await expect(runtime.read('notes', 'a')).rejects.toThrow(/tenant-required/);
      for (const tenant of ['acme/', '', null])
        await expect(runtime.deadLetters.list({ tenant })).rejects.toThrow('`tenant` must be 1 to 64');
      const refusals = [
        await as('acme', 'eve', ['admin']).run('Hire'),
        await as('nobody', 'eve').run('Note'),
        await as('acme', 'eve').run('Note', { size: 'invalid' }),
        await as('Acme').ask('Notes'),
      ];
      expect(new Set(refusals.map(({ reason }) => reason))).toEqual(
        new Set(['forbidden: the actor is not a member of this tenant']),
      );
      expect((await as('acme').run('Note', { size: 'invalid' })).code).toBe('invalid-input');
      expect((await runtime.dispatch('Note', {}, { actor: SYSTEM, tenant: 'acme' })).ok).toBe(true);
      expect(await runtime.tenants.list()).toEqual(['acme']);
    });

    it("take roles from the member's record, and refuse a dismissed member's replay and another tenant's next", async () => {
      const { as, found } = await system();
      const [acme, other] = [await found('acme'), await found('acm')];
      await acme.run('Hire', { key: 'bob' });
      const bob = as('acme', 'bob', ['admin']);
      expect((await bob.run('Hire', { key: 'eve' })).reason).toMatch(/^forbidden: .*admin/);
      expect([(await acme.ask('Roles')).result, (await as('acm', 'bob', ['admin']).ask('Roles')).result]).toEqual([
        { found: ['admin'] },
        { found: [] },
      ]);
      for (const key of ['a', 'b', 'c']) expect((await bob.run('Note', { key }, key)).ok).toBe(true);
      const [, late] = await Promise.all([acme.run('Dismiss', { key: 'bob' }), bob.run('Note', { key: 'd' })]);
      expect([late.code, (await bob.run('Note', { key: 'a' }, 'a')).code]).toEqual(['forbidden', 'forbidden']);
      expect((await other.ask('Notes', { after: (await acme.ask('Notes')).result.next })).code).toBe('invalid-input');
    });

    it("go by the actor's field and the token's roles where tenancy says so", async () => {
      const { runtime } = await system({ tenancy: 'actor: { org?: string }\ntenancy: { actor: org }' });
      const run = async (type, actor, tenant?) =>
        (await runtime.dispatch(type, {}, { actor: { id: 'a', roles: ['admin'], ...actor }, tenant })).code;
      expect([await run('Hire', { org: 'acme' }), await run('Hire', { org: 'acme' }, 'acme')]).toEqual([
        undefined,
        undefined,
      ]);
      expect([await run('Hire', { org: 'acme' }, 'acm'), await run('Hire', {}, 'acme'), await run('Hire', {})]).toEqual(
        ['forbidden', 'forbidden', 'tenant-required'],
      );
      expect(await runtime.dispatch('Hire', {}, { actor: { id: 'a', roles: [], org: 'org|123' } })).toMatchObject({
        reason: expect.stringMatching(/^tenant-required: the actor's `org` is its tenant, and so must be 1 to 64/),
      });
    });

    it('reach a global capability and are reached by it, once and in order', async () => {
      const { as, found, runtime, store, clock } = await system();
      await as(undefined).run('Price', { cents: 5 });
      const ids = [];
      for (const tenant of TENANTS) {
        const firm = await found(tenant);
        for (const size of [1, 2]) await firm.run('Note', { key: 'a', size });
        ids.push((await firm.run('Buy')).id);
      }
      const usage = { items: TENANTS.toSorted().map((tenant) => ({ tenant, sizes: [1, 2] })) };
      expect((await as(undefined).ask('Usage')).result).toEqual(usage);
      await as(undefined).run('Greet', { tenant: 'unheard-of' });
      await Promise.all([runtime.drain(), openFirms(store).runtime.drain()]);
      clock.now += DAY;
      await runtime.drain();
      for (const [at, tenant] of TENANTS.entries()) {
        expect(await runtime.read('bills', tenant)).toEqual({ lines: ['noted 1', 'noted 2', 'charged 5'] });
        expect(await as(tenant).marks()).toEqual(['reaction', 'reaction', 'paid', 'tick']);
        expect((await runtime.trace(ids[at])).children).toMatchObject([
          { type: 'Charge', outcome: 'accepted', children: [{ type: 'Mark', outcome: 'accepted' }] },
        ]);
      }
      expect(await runtime.tenants.list()).toEqual([...TENANTS, 'unheard-of'].sort());
      expect(await runtime.status()).toMatchObject({ consumers: [{ lag: 0 }, { lag: 0 }], deadLetters: 0 });
      await runtime.rebuild('usage');
      for (const process of [as, openFirms(store, { version: 2 }).as])
        expect((await process(undefined).ask('Usage')).result).toEqual(usage);
    });

    it('are exported whole, also in two parts', async () => {
      const process = await system();
      await fillTenant(process, 'acme', 'ours');
      await fillTenant(process, 'acme.b', 'theirs');
      const letters = await process.runtime.deadLetters.list({ tenant: 'acme' });
      await process.runtime.deadLetters.discard(letters[1].id);
      const entries = [];
      for await (const entry of process.runtime.tenants.export('acme')) entries.push(entry);
      expect(new Set(entries.map(({ kind }) => kind))).toEqual(
        new Set(['record', 'fact', 'command', 'timer', 'dead-letter', 'discarded-letter']),
      );
      expect(entries.slice(-2)).toMatchObject(
        letters.map(({ capability, code, reason }) => ({ capability, code, reason })),
      );
      expect(entries).toContainEqual(
        expect.objectContaining({ collection: 'staff', key: 'ada', value: { roles: ['admin'] } }),
      );
      expect(JSON.stringify(entries)).not.toContain('theirs');
      for (const at of [1, entries.length - 4]) {
        const rest = [];
        for await (const entry of process.runtime.tenants.export('acme', { after: entries[at].place }))
          rest.push(entry);
        expect(rest).toEqual(entries.slice(at + 1));
      }
    });

    it('are erased in steps that survive an interruption, and stay closed', async () => {
      const process = await system();
      const { runtime, store, clock, as } = process;
      const [kept, gone] = [await fillTenant(process, 'acme.b', 'theirs'), await fillTenant(process, 'acme', 'ours')];
      const killed = openFirms(store).runtime;
      await expect(killed.tenants.erase('acme', { onProgress: () => void killed.stop() })).rejects.toThrow(
        /Erase it again/,
      );
      expect([(await gone.run('Note')).code, await runtime.tenants.list()]).toEqual(['forbidden', ['acme', 'acme.b']]);
      for (let times = 0; times < 2; times++) await runtime.tenants.erase('acme');
      await as(undefined).run('Greet', { tenant: 'acme' });
      clock.now += DAY;
      await runtime.drain();
      expect([(await gone.run('Found')).code, await runtime.tenants.list()]).toEqual(['forbidden', ['acme.b']]);
      expect((await runtime.deadLetters.list()).map(({ tenant }) => tenant)).toEqual(['acme.b', 'acme.b']);
      expect((await kept.ask('Nick', { nick: 'theirs' })).result.found.marks).toContain('timer');
      for (let number = 0; number < partitions; number++) {
        const part = store.partition(number);
        const { head } = await part.sequence();
        const log = await part.readLog({ topics: { tenant: 'acme' }, after: 0, upTo: head, limit: 99, maxBytes: 1e6 });
        expect(log.filter(({ payload }) => payload !== null)).toEqual([]);
        for (const table of Object.values(OWN)) {
          const { rows } = await part.page({ table, where: [], order: [{ field: table.keyField }], limit: 999 });
          expect(JSON.stringify(rows), table.name).not.toMatch(/\bours|acme[/"]/);
        }
      }
      await expect(runtime.tenants.erase('Acme')).rejects.toThrow(/no tenant called "Acme"/);
    });

    it('cannot change their scope under stored data', async () => {
      const spec = (scope) => `capability: a\n${scope}\nowns: { things: { record: {} } }
commands: { Put: { access: public, examples: [{ name: puts, input: {}, expect: { writes: [things/a] } }] } }`;
      const handlers = { commands: { Put: (_context, d) => d.accept({ write: [d.write('things', 'a', {})] }) } };
      const tenancy = { spec: 'actor: { org?: string }\ntenancy: { actor: org }', file: 'a.shapes.yaml' };
      const scopes = ['', 'scope: global'];
      for (const [first, second] of [scopes, scopes.toReversed()]) {
        const store = await makeStore(partitions);
        const { runtime } = open(store, registryOf({ spec: spec(first), handlers }, tenancy));
        expect((await runtime.dispatch('Put', {}, { actor: null, tenant: 'acme' })).ok).toBe(true);
        await expect(
          open(store, registryOf({ spec: spec(second), handlers }, tenancy)).runtime.migrate(),
        ).rejects.toThrow(/records of things: .*a scope cannot change/);
      }
    });

    it('cannot change the scope of a view that has facts, even one that nobody has read', async () => {
      const owner = {
        spec: `capability: a\nemits: { Put: }
commands: { Put: { access: public, examples: [{ name: puts, input: {}, expect: { emits: [Put] } }] } }`,
        handlers: { commands: { Put: (_context, d) => d.accept({ emit: [d.fact('Put', {})] }) } },
      };
      const tenancy = { spec: 'actor: { org?: string }\ntenancy: { actor: org }', file: 'a.shapes.yaml' };
      const migrate = async (store: Store, scope: string, capability = 'b', view = 'puts') => {
        const spec = `capability: ${capability}\nscope: ${scope}
views: { ${view}: { row: { id: string }, key: id, on: { Put: { key: meta.id } } } }`;
        const handlers = { views: { [view]: { Put: ({ meta }) => ({ id: meta.id }) } } };
        const { runtime } = open(store, registryOf(owner, { spec, handlers }, tenancy));
        await runtime.migrate();
        return runtime;
      };
      for (const [first, second] of [
        ['tenant', 'global'],
        ['global', 'tenant'],
      ]) {
        const store = await makeStore(partitions);
        await migrate(store, second);
        const runtime = await migrate(store, first);
        expect((await runtime.dispatch('Put', {}, { actor: null, tenant: 'acme' })).ok).toBe(true);
        await expect(migrate(store, second, 'moved')).rejects.toThrow(/rows of the view puts: .*a scope cannot change/);
        await expect(migrate(store, second, 'b', 'renamed')).rejects.toThrow(/views of b: .*a scope cannot change/);
      }
    });
  });
}

/** A capability's cursor, its timers and its tasks each go at their own pace, so the order of their marks may differ. */
function sortingMarks(seen: unknown): unknown {
  return JSON.parse(JSON.stringify(seen, (name, value) => (name === 'marks' ? value.toSorted() : value)));
}
