import { describe, expect, it } from 'vitest';
import { registryOf } from '../../support/registry.js';
import { type MakeStore, open } from './harness.js';

const SPEC = `
capability: files
owns: { files: { record: { text: string } } }
commands:
  Put: { access: public, input: { key: string }, examples: [{ name: puts, input: { key: a }, expect: { writes: [files/a] } }] }
queries:
  Some: { access: public, input: { keys: [string] }, output: { count: int }, reads: { files: { from: files, key: input.keys } } }
  All: { access: public, output: { count: int }, reads: { page: { from: files, limit: 100 } } }
  Paged:
    access: public
    input: { after?: string }
    output: { keys: [string], next: string | null }
    reads: { page: { from: files, after: input.after, limit: 100 } }
`;

export function sizes(makeStore: MakeStore) {
  describe('large records', () => {
    it('are read up to a limit, past which a page ends early or the read is refused', async () => {
      const text = 'x'.repeat(1_000_000);
      const handlers = {
        commands: { Put: ({ input }, d) => d.accept({ write: [d.write('files', input.key, { text })] }) },
        queries: {
          Some: ({ state }, d) => d.answer({ count: Object.values(state.files).filter(Boolean).length }),
          All: ({ state }, d) => d.answer({ count: state.page.items.length }),
          Paged: ({ state }, d) => d.answer(state.page),
        },
      };
      const { send, ask } = open(await makeStore(), registryOf({ spec: SPEC, handlers }));
      const keys = Array.from({ length: 68 }, (_, at) => `k${at + 10}`);
      for (const key of keys) await send('Put', { key });
      expect((await ask('Some', { keys: ['absent', ...keys.slice(0, 9).reverse(), 'gone'] })).result).toEqual({
        count: 9,
      });
      expect((await ask('Some', { keys })).reason).toMatch(/^decide-failed: Some reads more than 67108864 bytes/);
      expect((await ask('All', {})).reason).toMatch(/the page page holds more than .* give it `after`/);
      const { result } = await ask('Paged', {});
      expect(result.keys).toEqual(keys.slice(0, 34));
      expect((await ask('Paged', { after: result.next })).result.keys).toEqual(keys.slice(34));
    });
  });
}
