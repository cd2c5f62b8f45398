import { describe, expect, it } from 'vitest';
import { registryOf } from '../../support/registry.js';
import { type MakeStore, open } from './harness.js';

const SPEC = `
capability: notes
emits: { Noted: { id: string, owner: string, size: int } }
commands:
  Note:
    access: public
    input: { id: string, owner: string, size: int }
    examples: [{ name: notes, input: { id: a, owner: b, size: 1 }, expect: { emits: [Noted] } }]
views:
  notes:
    row: { id: string, owner: string, size: int(..9) }
    key: id
    indexes: [[owner]]
    on: { Noted: { needs: { id: string, owner: string, size: int }, key: fact.id } }
queries:
  One: { access: public, input: { id: string }, output: { size: int | null }, reads: { row: { view: notes, key: input.id } } }
  Of:
    access: public
    input: { owner: string }
    output: { count: int }
    reads: { page: { view: notes, where: { owner: input.owner }, limit: 10, count: true } }
`;

export function gaps(makeStore: MakeStore) {
  /** A size of 10 does not fit the row, and one of 13 makes the projection throw, until it is `mended`. */
  async function notes() {
    const code = { mended: false };
    function Noted({ fact }) {
      if (code.mended) return { ...fact, size: Math.min(fact.size, 9) };
      if (fact.size === 13) throw new Error('unlucky');
      return fact;
    }
    const registry = registryOf({
      spec: SPEC,
      handlers: {
        commands: { Note: ({ input }, d) => d.accept({ emit: [d.fact('Noted', input)] }) },
        views: { notes: { Noted } },
        queries: {
          One: ({ state }, d) => d.answer({ size: state.row?.size ?? null }),
          Of: ({ state }, d) => d.answer({ count: state.page.count }),
        },
      },
    });
    const system = open(await makeStore(), registry);
    const note = (id, owner, size) => system.send('Note', { id, owner, size });
    const answer = async (type, input) => {
      const outcome = await system.ask(type, input);
      return outcome.ok ? Object.values(outcome.result)[0] : outcome.code;
    };
    const one = (id) => answer('One', { id });
    const of = (owner) => answer('Of', { owner });
    await note('a', 'ada', 1);
    await note('b', 'bob', 2);
    return { ...system, registry, code, note, one, of };
  }

  describe('a view that lacks a fact', () => {
    it('refuses only the row and the pages that could show it', async () => {
      const { note, one, of, runtime } = await notes();
      await note('a', 'cy', 10);
      expect([await one('a'), await one('b'), await one('z')]).toEqual(['view-incomplete', 2, null]);
      expect([await of('ada'), await of('cy'), await of('bob')]).toEqual(['view-incomplete', 'view-incomplete', 1]);
      expect((await runtime.status()).views).toEqual([{ name: 'notes', lag: 0, incomplete: true }]);
    });

    it('refuses every page when nobody knows what the row should hold', async () => {
      const { note, one, of } = await notes();
      await note('c', 'ada', 13);
      expect([await one('c'), await one('a'), await of('bob')]).toEqual(['view-incomplete', 1, 'view-incomplete']);
    });

    it('is not mended by a later fact or by a discard, but by a rebuild', async () => {
      const { note, one, of, runtime, code, store, registry } = await notes();
      await note('a', 'ada', 10);
      await note('a', 'ada', 3);
      expect(await one('a')).toBe('view-incomplete');
      const [letter] = await runtime.deadLetters.list();
      expect(await runtime.deadLetters.discard(letter.id)).toBe(true);
      expect(await runtime.deadLetters.get(letter.id)).toBeNull();
      expect(await runtime.deadLetters.list({ discarded: true })).toEqual([letter]);
      expect((await open(store, registry).ask('One', { id: 'a' })).code).toBe('view-incomplete');
      code.mended = true;
      await runtime.rebuild('notes');
      expect([await one('a'), await of('ada')]).toEqual([3, 1]);
    });
  });
}
