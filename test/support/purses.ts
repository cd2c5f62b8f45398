// Two purses that always hold 100 together, and queries that need several statements to see both.
import { registryOf } from './registry.js';

const spec = `
capability: purses
fixtures:
  a: &a { from: purses, key: { const: a } }
  b: &b { from: purses, key: { const: b } }
  page: &page { from: purses, limit: 9 }
  query: &query { access: public, output: json }
owns:
  purses: { record: { cents: int, other: string } }
emits:
  Split: { cents: int }
commands:
  Split: &split
    access: public
    overwrites: [purses]
    input: { cents: int }
    examples: [{ name: splits, input: { cents: 1 }, expect: { writes: [purses/a, purses/b], emits: [Split] } }]
  SplitKnowing: { <<: *split, reads: { last: { view: last, key: { const: last }, checked: false } } }
views:
  last:
    row: { id: string, cents: int }
    key: id
    on: { Split: { needs: { cents: int }, key: { const: last } } }
queries:
  Together: { <<: *query, reads: { a: *a, b: *b }, output: { a: int | null, b: int | null }, answer: { a: state.a.cents, b: state.b.cents } }
  Chained:
    <<: *query
    reads: { a: *a, b: { from: purses, key: state.a.other } }
    output: { a: int | null, b: int | null }
    answer: { a: state.a.cents, b: state.b.cents }
  Paged: { <<: *query, reads: { a: *a, page: *page }, output: { a: int | null, all: [int] }, answer: { a: state.a.cents, all: state.page.items.*.cents } }
  Counted: { <<: *query, reads: { page: { <<: *page, count: true } }, answer: state.page.count }
`;

function split({ input: { cents } }, d) {
  const write = [
    d.write('purses', 'a', { cents, other: 'b' }),
    d.write('purses', 'b', { cents: 100 - cents, other: 'a' }),
  ];
  return d.accept({ write, emit: [d.fact('Split', { cents })] });
}

export const purses = registryOf({
  spec,
  handlers: {
    commands: { Split: split, SplitKnowing: split },
    views: { last: { Split: ({ fact }) => ({ id: 'last', ...fact }) } },
  },
});
