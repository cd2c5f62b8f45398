import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compareText } from '../../../runtime/support/text.js';
import { purses } from '../../support/purses.js';
import { registryOf } from '../../support/registry.js';
import { type MakeStore, open } from './harness.js';

const FIELDS = 'text: string | null, at?: instant, id?: uuid';
const page = (read: string) => `{ <<: *query, reads: { page: { limit: 99, ${read} } } }`;

const words = registryOf({
  spec: `
capability: words
fixtures:
  command: &command
    access: public
    overwrites: [words]
    input: { key: string, ${FIELDS} }
    examples: [{ name: adds, input: { key: a, text: a }, expect: { writes: [words/a], emits: [Added] } }]
  query: &query
    access: public
    input: { text?: string, given?: json }
    output: [string | null]
    answer: state.page.items.*.text
owns:
  words: { record: { ${FIELDS} }, indexes: [[text], [at], [id]] }
emits:
  Added: { key: string, text: string | null }
commands:
  Add: *command
  AddFirst: { <<: *command, rejects: [taken], reads: { longer: { from: words, where: { text: { prefix: input.text } }, limit: 1 } } }
  AddNew: { <<: *command, rejects: [taken], reads: { longer: { from: words, where: { text: { fn: lower } }, limit: 1 } } }
views:
  rows:
    row: { key: string, text: string | null }
    key: key
    indexes: [[text]]
    on: { Added: { needs: { key: string, text: string | null }, key: fact.key } }
queries:
  Records: ${page('from: words, where: { text: { prefix: input.text } }')}
  Rows: ${page('view: rows, where: { text: { prefix: input.text } }, order: [text desc]')}
  Optional: ${page('from: words, where: { text: { prefix: { optional: input.text } } }')}
  Lower: ${page('from: words, where: { text: { prefix: { fn: lower } } }')}
  Equal: ${page('from: words, where: { text: { fn: given } }')}
  Among: ${page('from: words, where: { text: { in: { fn: all } } }, order: [text]')}
  Since: ${page('from: words, where: { at: { gte: { fn: given } } }')}
  Id: ${page('from: words, where: { id: { prefix: input.text } }')}
`,
  handlers: {
    commands: { Add: add, AddFirst: add, AddNew: add },
    views: { rows: { Added: ({ fact }) => fact } },
    keys: { lower: ({ text }) => text?.toLowerCase(), given: ({ given }) => given, all: ({ given }) => given },
  },
});

function add({ input: { key, ...word }, state }, d) {
  if (state.longer?.items.length > 0) return d.reject('taken');
  return d.accept({ write: [d.write('words', key, word)], emit: [d.fact('Added', { key, text: word.text })] });
}

const people = registryOf({
  spec: `
capability: people
owns:
  people: { record: { name: string, nick?: string, pin: sensitive string, pets: [{ name: string, tags: [string], chip: sensitive int }] } }
commands:
  Put:
    access: public
    overwrites: [people]
    input: { record: json }
    examples: [{ name: puts, input: { record: {} }, expect: { writes: [people/a] } }]
queries:
  Get:
    access: public
    input: { key: string }
    reads: { one: { from: people, key: input.key, or: nobody } }
    output:
      whole: { $type: { name: string, pets: [{ name: string }] }, $open: true }
      nested: { nick?: string, shown: { $type: string, $default: none }, orNull: string | null, key: string }
      tags: [string]
      kind: enum(person)
    answer:
      whole: state.one
      nested: { nick: state.one.nick, shown: state.one.nick, orNull: state.one.nick, key: input.key }
      tags: state.one.pets.*.tags
      kind: { const: person }
`,
  handlers: { commands: { Put: ({ input }, d) => d.accept({ write: [d.write('people', 'a', input.record)] }) } },
});

/** The characters beside each gap and end of Unicode, and those that LIKE would take for its own. */
const EDGES = [...'\u0001%_\\ab\u007f\u0080\u07ff\ud7ff\ue000\uffff\u{10000}\u{1f600}\u{10fffe}\u{10ffff}'];

export function queries(makeStore: MakeStore) {
  async function openWords() {
    const { send, ask } = open(await makeStore(), words);
    const found = (type: string, input: object) =>
      ask(type, input).then((outcome) => (outcome.ok ? outcome.result : outcome.reason));
    return { send, found };
  }

  describe('a query', () => {
    it('sees nothing of a commit that falls between its reads', async () => {
      const store = await makeStore();
      const writer = open(store, purses);
      const writes: Promise<unknown>[] = [];
      const interrupted = (session) => ({
        ...session,
        async load(refs) {
          const found = await session.load(refs);
          writes.push(writer.send('Split', { cents: writes.length }));
          // The embedded database has one connection, so its commit comes only afterwards.
          if (store.connections || !store.checkWritable) await writes.at(-1);
          return found;
        },
      });
      const snapshot = (work, use) => store.snapshot((session) => work(interrupted(session)), use);
      const { ask } = open({ ...store, snapshot }, purses);
      for (const [type, result] of [
        ['Chained', { a: 70, b: 30 }],
        ['Paged', { a: 70, all: [70, 30] }],
      ] as const) {
        await writer.send('Split', { cents: 70 });
        expect(await ask(type, {})).toMatchObject({ result });
        await Promise.all(writes);
      }
      expect(await ask('Together', {})).toMatchObject({ result: { a: 2, b: 98 } });
    });

    it('with `answer` gives what its paths yield, and only what its output declares', async () => {
      const { send, ask } = open(await makeStore(), people);
      const pets = [
        { name: 'Rex', tags: ['a', 'b'], chip: 1 },
        { name: 'Tom', tags: ['c'], chip: 2 },
      ];
      await send('Put', { record: { name: 'Ada', pin: '1234', pets } });
      expect((await ask('Get', { key: 'a' })).result).toStrictEqual({
        whole: { name: 'Ada', pets: [{ name: 'Rex' }, { name: 'Tom' }] },
        nested: { shown: 'none', orNull: null, key: 'a' },
        tags: ['a', 'b', 'c'],
        kind: 'person',
      });
      expect(await ask('Get', { key: 'b' })).toMatchObject({ code: 'nobody' });
    });
  });

  describe('a filter', () => {
    it('by prefix finds just the texts that start with it, in all of Unicode', async () => {
      const { send, found } = await openWords();
      const pairs = EDGES.flatMap((character) => [`a${character}`, `${character}\u{10ffff}`]);
      const random = fc.sample(fc.string({ unit: fc.constantFrom(...EDGES), maxLength: 3 }), { seed: 1, numRuns: 30 });
      const texts = [...new Set(['', ...EDGES, ...pairs, ...random])].sort(compareText);
      await Promise.all([null, ...texts].map((text, at) => send('Add', { key: `k${at}`, text })));
      for (const text of texts) {
        const expected = texts.filter((other) => other.startsWith(text));
        expect(await found('Records', { text })).toEqual(expected);
        expect(await found('Rows', { text })).toEqual(expected.toReversed());
      }
      expect(await found('Records', {})).toEqual([]);
      expect(await found('Optional', {})).toEqual([...texts, null]);
    });

    it('by function takes what that gives, spelt as the field is, and for null matches nothing', async () => {
      const { send, found } = await openWords();
      await send('Add', {
        key: '1',
        text: 'ab',
        at: '2026-03-01T09:00:00Z',
        id: 'abcdef00-0000-4000-8000-000000000000',
      });
      await send('Add', { key: '2', text: 'b', at: '2026-03-01T08:00:00Z' });
      await send('Add', { key: '3', text: null });
      expect(await found('Lower', { text: 'A' })).toEqual(['ab']);
      expect(await found('Equal', { given: 'b' })).toEqual(['b']);
      expect(await found('Among', { given: ['b', null, 'ab'] })).toEqual(['ab', 'b']);
      expect(await found('Since', { given: '2026-03-01T10:00:00+01:00' })).toEqual(['ab']);
      expect(await found('Id', { text: 'ABC' })).toEqual(['ab']);
      for (const type of ['Lower', 'Equal', 'Among', 'Since']) expect(await found(type, {})).toEqual([]);
      expect(await found('Equal', { given: 1 })).toContain('keys.given must return a string or null');
      expect(await found('Among', { given: 'b' })).toContain('keys.all must return a list of strings');
      expect(await found('Since', { given: 'today' })).toContain('keys.given must return a valid instant');
      expect(await found('Equal', { given: 'a\0' })).toMatch(/^(store-rejected|invalid-input)/);
    });

    it.each(['AddFirst', 'AddNew'])('of a checked page keeps the rule of %s between two processes', async (type) => {
      const store = await makeStore();
      const other = open(store, words);
      let rival: Promise<unknown> | undefined;
      async function commit(changes, use) {
        if (changes.records.some(({ key }) => key === 'mine')) {
          rival ??= other.send('Add', { key: 'theirs', text: 'ab' });
          await rival;
        }
        return store.commit(changes, use);
      }
      const { send } = open({ ...store, commit }, words);
      expect(await send(type, { key: 'mine', text: 'ab' })).toMatchObject({ code: 'taken' });
      expect(await rival).toMatchObject({ ok: true });
    });
  });
}
