import { describe, expect, it, onTestFinished } from 'vitest';
import { SYSTEM } from '../../../runtime/index.js';
import { registryOf } from '../../support/registry.js';
import { type MakeStore, open } from './harness.js';

const ANY = 'examples: [{ name: runs, input: {}, expect: { writes: [] } }]';
const USE = "input: { how: { $type: string, $default: '' } }";
const SHOP = `capability: shop
owns: { staff: { record: { roles: [string] } } }
emits: { Used: { how: string } }
sends: { Charge: { how: string }, Invoice: { how: string } }
commands:
  Found: { access: guest, overwrites: [staff], ${ANY} }
  Accept: { access: guest, reads: { founder: { from: staff, key: { const: ada }, or: unknown } }, ${ANY} }
  Use: { access: user, ${USE}, emits: [Used], sends: [Invoice], ${ANY} }
  Notify: { access: internal, ${USE}, ${ANY} }
  Remind: { access: internal, ${USE}, ${ANY} }
reactions: { Used: { needs: { how: string }, sends: [Charge] } }
tasks: { Mail: { ${USE}, sends: [] } }
queries:
  Staff: { access: public, output: { keys: [string] }, reads: { page: { from: staff, limit: 9 } } }
`;
const BILL = 'reads: { bill: { from: bills, key: meta.tenant } }';
const BILLING = `capability: billing
scope: global
owns: { bills: { record: { lines: [string] } } }
sends: { Notify: &how { how: string }, Remind: *how, Mail: *how }
onRejected: { Remind: GiveUp }
commands:
  Tell: { access: public, sends: [Notify, Remind, Mail], ${ANY} }
  Charge: { access: internal, ${USE}, ${BILL}, ${ANY} }
  GiveUp: { access: internal, ${USE}, ${BILL}, ${ANY} }
reactions: { Used: { needs: { how: string }, ${BILL} } }
tasks: { Invoice: { ${USE}, sends: [] } }
views: { usage: { row: { tenant: string }, key: tenant, on: { Used: { key: meta.tenant } } } }
queries:
  Usage: { access: internal, output: { items: json }, reads: { page: { view: usage, limit: 9 } } }
`;

function registry(ran: string[], billingSpec = BILLING) {
  const task = ({ input }, t) => {
    ran.push(input.how);
    return t.done();
  };
  const nothing = (_context, d) => d.accept({});
  const bill =
    (line) =>
    ({ meta, state, fact }, d) => {
      if (fact?.how === 'poison') throw new Error('poison');
      return d.accept({ write: [d.write('bills', meta.tenant, { lines: [...(state.bill?.lines ?? []), line] })] });
    };
  const shop = {
    commands: {
      Found: ({ actor }, d) => d.accept({ write: [d.write('staff', actor.id, { roles: [] })] }),
      Use: ({ input }, d) =>
        d.accept(input.how === 'task' ? { send: [d.send('Invoice', input)] } : { emit: [d.fact('Used', input)] }),
      Accept: nothing,
      Notify: nothing,
      Remind: nothing,
    },
    reactions: { Used: ({ fact }, d) => d.accept({ send: [d.send('Charge', fact)] }) },
    queries: { Staff: ({ state }, d) => d.answer(state.page) },
  };
  const billing = {
    commands: {
      Tell: (_context, d) =>
        d.accept({
          send: ['Notify', 'Remind', 'Mail'].map((type) => d.send(type, { how: 'private' }, { tenant: 'acme' })),
        }),
      Charge: bill('charged'),
      GiveUp: bill('gave up'),
    },
    reactions: { Used: bill('used') },
    views: { usage: { Used: ({ meta }) => ({ tenant: meta.tenant }) } },
    queries: { Usage: ({ state }, d) => d.answer(state.page) },
  };
  return registryOf(
    { spec: SHOP, handlers: shop, tasks: { Mail: task } },
    { spec: billingSpec, handlers: billing, tasks: { Invoice: task } },
    { spec: 'tenancy: { members: staff }', file: 'common.shapes.yaml' },
  );
}

export function erasure(makeStore: MakeStore) {
  describe.each([1, 3])('an erased tenant in %i partitions', (partitions) => {
    async function founded(billingSpec?: string) {
      const [store, ran] = [await makeStore(partitions), []];
      onTestFinished(store.retain());
      const process = open(store, registry(ran, billingSpec));
      const run = (type: string, input = {}, actor = { id: 'ada', roles: [] }, tenant = 'acme') =>
        process.runtime.dispatch(type, input, { actor, tenant });
      expect((await run('Found')).ok).toBe(true);
      return { ...process, ran, run, lines: async () => (await process.runtime.read('bills', 'acme'))?.lines };
    }

    it('hands its last messages to global capabilities first', async () => {
      const { runtime, run, lines } = await founded();
      await run('Use');
      await runtime.tenants.erase('acme');
      expect(await lines()).toEqual(['used', 'charged']);
      expect((await runtime.query('Usage', {}, { actor: SYSTEM })).result).toEqual({ items: [{ tenant: 'acme' }] });
    });

    it("stays whole while a global capability's task or dead letter waits", async () => {
      const { runtime, run, ran } = await founded();
      await run('Use', { how: 'task' });
      await expect(runtime.tenants.erase('acme')).rejects.toThrow(/tenant-busy: .*the global task Invoice/);
      await runtime.drain();
      expect([ran, (await run('Use', { how: 'poison' })).ok]).toEqual([['task'], true]);
      await expect(runtime.tenants.erase('acme')).rejects.toThrow(
        /dead letter .*billing has not handled the tenant's Used/,
      );
      await runtime.deadLetters.discard((await runtime.deadLetters.list())[0].id);
      await runtime.tenants.erase('acme');
      expect(await runtime.tenants.list()).toEqual([]);
    });

    it('stays whole while a global capability waits for the code of a later release', async () => {
      const { runtime, store, run, lines } = await founded(BILLING.replace(/reactions:.*\n/, ''));
      const later = open(store, registry([])).runtime;
      await later.migrate();
      await later.stop();
      await run('Use');
      await expect(runtime.tenants.erase('acme')).rejects.toThrow(/tenant-busy: .*waits for billing.*a later release/);
      await open(store, registry([])).runtime.tenants.erase('acme');
      expect(await lines()).toEqual(['used', 'charged']);
    });

    it('rejects what is sent into it, tells the sender, and keeps no payload', async () => {
      const { runtime, store, run, ran, lines } = await founded();
      await runtime.tenants.erase('acme');
      const { id } = await run('Tell');
      await runtime.drain();
      const refused = { outcome: 'rejected', code: 'tenant-erased', payload: null };
      expect((await runtime.trace(id)).children).toMatchObject([refused, refused, refused]);
      expect([ran, await lines(), await runtime.deadLetters.list()]).toEqual([[], ['gave up'], []]);
      for (let number = 0; number < partitions; number++) {
        const logged = await store.partition(number).descendants(id, 99);
        expect(logged.filter(({ type, payload }) => type !== 'GiveUp' && payload !== null)).toEqual([]);
      }
    });

    it('answers as an empty tenant does, unless something would be stored', async () => {
      const { runtime, store, run, traces } = await founded();
      const answers = async (tenant: string) =>
        [
          await run('Accept', {}, undefined, tenant),
          await run('Use', {}, undefined, tenant),
          await run('Found', { surplus: 1 }, undefined, tenant),
          await runtime.query('Staff', {}, { actor: null, tenant }),
        ].map((outcome) => ({ ...outcome, id: undefined }));
      await run('Use');
      const killed = open(store, registry([])).runtime;
      await expect(killed.tenants.erase('acme', { onProgress: () => void killed.stop() })).rejects.toThrow('again');
      expect(await runtime.read('staff', 'ada', { tenant: 'acme' })).not.toBeNull();
      // A process learns that a tenant is closed when it next tries to commit.
      expect((await run('Found')).code).toBe('forbidden');
      expect(await answers('acme')).toEqual(await answers('nobody'));
      await runtime.tenants.erase('acme');
      expect(await answers('acme')).toEqual(await answers('nobody'));
      expect((await run('Found')).reason).toBe("forbidden: nothing can be stored under this tenant's name");
      expect(traces.at(-1).reason).toContain('was erased');
      expect((await run('Use', {}, SYSTEM)).reason).toMatch(/^forbidden: the tenant was erased/);
      expect(await runtime.tenants.list()).toEqual([]);
    });
  });
}
