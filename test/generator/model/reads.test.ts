import { expect, test } from 'vitest';
import { capabilityOf } from '../../support/specs.js';

function readOf(text) {
  const { queries } = capabilityOf(`
owns:
  loans:
    record: { memberId: string, dueAt: instant, days: int | null, open: boolean, tags: [string] }
    indexes: [[memberId, dueAt desc], [dueAt], [days], [open]]
queries:
  Look:
    access: public
    input:
      id: string
      n: int(1..50)
      from?: instant
      ids: [string]
      lines: [{ sku: string }]
      byName: { $map: { id: uuid } }
      payment?: { $tag: kind, $oneOf: { card: { id: string }, cash: {} } }
    output: int
    reads:
      one: { from: loans, key: input.id }
      many: { from: loans, key: input.ids }
      page: { from: loans, limit: 5 }
      it: { from: loans, ${text} }`);
  return queries[0].reads.at(-1);
}

const path = (text) => text.split('.');
const one = (text) => ({ kind: 'one', path: path(text) });
const many = (...texts) => ({ kind: 'many', paths: texts.map(path) });

test.each([
  ...[
    'input.n',
    'actor.id',
    'now',
    'state.one.memberId',
    'input.payment.id',
    'input.payment.kind',
    'input.byName.ada.id',
  ].map((text) => [text, one(text)]),
  ...[
    'input.ids',
    'input.lines.*.sku',
    'input.byName.*.id',
    'state.many.*.tags',
    'state.page.keys',
    'state.page.items.*.memberId',
  ].map((text) => [text, many(text)]),
  ['[input.id, input.ids]', many('input.id', 'input.ids')],
  [
    '{ parts: [input.id, { const: day }, 7] }',
    { kind: 'parts', parts: [{ path: path('input.id') }, { const: 'day' }, { const: '7' }] },
  ],
  ["{ const: '007' }", { kind: 'const', key: '007' }],
  ['{ fn: slots }', { kind: 'fn', name: 'slots', many: false }],
  ['{ fn: slots, many: true }', { kind: 'fn', name: 'slots', many: true }],
])('key: %s', (text, key) => {
  expect(readOf(`key: ${text}`)).toEqual({ kind: 'record', name: 'it', collection: 'loans', key, checked: true });
});

test.each([
  ['{ days: null }', [{ field: 'days', is: 'eq', to: { const: null } }], []],
  ['{ open: true }', [{ field: 'open', is: 'eq', to: { const: true } }], []],
  ['{ days: { optional: input.n } }', [{ field: 'days', is: 'eq', to: { path: path('input.n'), optional: true } }], []],
  [
    '{ memberId: { in: { optional: input.ids } } }',
    [{ field: 'memberId', is: 'in', to: { path: path('input.ids'), optional: true } }],
    [],
  ],
  [
    '{ dueAt: { gte: { optional: input.from }, lt: { const: 2026-03-08T09:00:00Z } } }',
    [
      { field: 'dueAt', is: 'gte', to: { path: path('input.from'), optional: true } },
      { field: 'dueAt', is: 'lt', to: { const: '2026-03-08T09:00:00.000Z' } },
    ],
    [{ field: 'dueAt' }],
  ],
])('where: %s', (text, where, order) => {
  expect(readOf(`where: ${text}, limit: 9`)).toEqual({
    kind: 'page',
    name: 'it',
    source: { collection: 'loans' },
    where,
    order,
    limit: 9,
  });
});

test('a query may page by paths, and count', () => {
  expect(
    readOf(
      'where: { memberId: actor.id }, order: [dueAt desc], after: input.id, limit: input.n, offset: input.n, count: true',
    ),
  ).toMatchObject({
    order: [{ field: 'dueAt', descending: true }],
    after: path('input.id'),
    limit: path('input.n'),
    offset: path('input.n'),
    count: true,
  });
});
