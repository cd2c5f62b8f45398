import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { SYSTEM } from '../../../runtime/index.js';
import { OWN } from '../../../runtime/stores/own-tables.js';
import { readAll } from '../../../runtime/stores/scan.js';
import { deriveId } from '../../../runtime/support/ids.js';
import { registryOf } from '../../support/registry.js';
import { DAY, type MakeStore, open } from './harness.js';

const SPEC = `
capability: clinic
owns:
  charts: { record: { team?: string, diagnosis: sensitive string }, indexes: [[team]] }
commands:
  Admit:
    access: public
    input: { team?: string, diagnosis: sensitive string }
    output: { key: string }
    examples: [{ name: admits, input: { diagnosis: flu }, expect: { writes: [charts/*] } }]
  Export:
    access: user
    input: { key: string }
    output: { diagnosis: sensitive string }
    reads: { chart: { from: charts, key: input.key } }
    examples: [{ name: exports, input: { key: a }, expect: { writes: [] } }]
queries:
  Ours:
    access: user
    output: { count: int }
    reads: { page: { from: charts, where: { team: actor.team }, limit: 10, count: true } }
`;

const MINUTE = 60_000;

export function secrets(makeStore: MakeStore) {
  async function clinic() {
    const commands = {
      Admit({ input }, d) {
        const key = d.id();
        return d.accept({ write: [d.write('charts', key, input)], result: { key } });
      },
      Export: ({ state }, d) => d.accept({ result: { diagnosis: state.chart.diagnosis } }),
    };
    const queries = { Ours: ({ state }, d) => d.answer({ count: state.page.count }) };
    const actor = { spec: 'actor: { team?: string }', file: 'actor.shapes.yaml' };
    return open(await makeStore(), registryOf({ spec: SPEC, handlers: { commands, queries } }, actor));
  }

  describe('secrets', () => {
    it("makes a d.id() that cannot be computed from the caller's own answer", async () => {
      const { id, result } = await (await clinic()).send('Admit', { diagnosis: 'flu' });
      expect([0, 1].map((count) => deriveId(id, 'clinic', count))).not.toContain(result.key);
    });

    it('keeps a sensitive result encrypted for ten minutes, and then answers already-done', async () => {
      const { send, store, clock, runtime } = await clinic();
      const { key } = (await send('Admit', { diagnosis: 'rare-disease' })).result;
      const first = await send('Export', { key }, 'export-1');
      const kept = async () =>
        JSON.stringify([...(await readAll(store, OWN.receipts)), ...(await readAll(store, OWN.sealedResults))]);
      expect(await kept()).not.toMatch(/rare-disease|export-1/);
      clock.now += 10 * MINUTE - 1;
      expect(await send('Export', { key }, 'export-1')).toEqual(first);
      clock.now += 1;
      expect((await send('Export', { key }, 'export-1')).code).toBe('already-done');
      await runtime.prune();
      expect((await readAll(store, OWN.sealedResults)).size).toBe(0);
      expect((await send('Export', { key }, 'export-1')).code).toBe('already-done');
    });

    it("refuses an anonymous caller's id that could be guessed", async () => {
      const { runtime } = await clinic();
      const admit = (id) => runtime.dispatch('Admit', { diagnosis: 'flu' }, { actor: null, id });
      expect(await admit('1')).toMatchObject({ code: 'invalid-input', reason: expect.stringContaining('UUID') });
      const id = randomUUID();
      expect(await admit(id)).toEqual({ ...(await admit(id)), ok: true });
    });

    it("never forgets one of SYSTEM's ids", async () => {
      const { runtime, clock } = await clinic();
      const admit = () => runtime.dispatch('Admit', { diagnosis: 'flu' }, { actor: SYSTEM, id: 'event-1' });
      const first = await admit();
      clock.now += 4000 * DAY;
      await runtime.prune();
      expect(await admit()).toEqual({ ...first, ok: true });
    });

    it('matches nothing with a filter on a field that the actor lacks', async () => {
      const { runtime, send } = await clinic();
      for (const team of ['red', undefined]) await send('Admit', { team, diagnosis: 'flu' });
      const count = async (more) =>
        (await runtime.query('Ours', {}, { actor: { id: 'a', roles: [], ...more } })).result.count;
      expect([await count({ team: 'red' }), await count({})]).toEqual([1, 0]);
    });
  });
}
