import { expect, test } from 'vitest';
import { findingsIn } from './support.js';

function codesOf(handler: string, { page = 'limit: 5', more = '', access = 'user' } = {}) {
  const spec = `capability: loans
owns:
  loans: { record: { days: int, copyId: string } }
commands:
  Borrow:
    access: ${access}
    input: { after?: string }
    reads:
      held: { from: loans, ${page} }
      ${more}
    allow: [ATLAS009, ATLAS110]
    examples: [{ name: lends, expect: { emits: [] } }]
`;
  const helpers = `export const total = (loans) => loans.reduce((sum, { days }) => sum + days, 0);
export const isWhole = (page) => page.next === null;
export const count = (list) => list.length;`;
  const decide = `import { sumBy } from 'lodash';
import { count, isWhole, total } from './helpers.js';
export default { commands: { Borrow: ${handler} } };`;
  return findingsIn(decide, { 'specs/loans.yaml': spec, 'specs/helpers.ts': helpers }).map(({ code }) => code);
}

const doing = (body: string) => `({ state }, d) => { ${body}; return d.accept(); }`;
const SEARCH = 'state.held.items.some(Boolean)';

test.each([
  doing(SEARCH),
  doing('state.held?.items!.find(Boolean)'),
  doing('state.held.items.filter(Boolean).length'),
  doing("state.held.keys.includes('a')"),
  doing('for (const loan of state.held.items) loan.days'),
  doing('const { items } = state.held; for (let at = 0; at < items.length; at++) items[at]'),
  doing('const page = state.held; Math.max(...page.items)'),
  doing('const [, ...rest] = state.held.items; rest.every(Boolean)'),
  doing('total(state.held.items)'),
  doing("sumBy(state.held.items, 'days')"),
  doing('new Set(state.held.keys)'),
  doing('state.held.items.slice(1).some(Boolean)'),
  doing('state.held.items.slice(0, 6).some(Boolean)'),
  doing(`${SEARCH}; state.other.next`),
  '({ state: { held: { items: loans } } }, d) => d.accept({ result: loans.map(String) })',
  '(context, d) => d.accept({ result: context.state.held.items.map(String) })',
])('reports %s', (handler) => expect(codesOf(handler)).toEqual(['ATLAS112']));

test.each([
  'state.held.items.length >= 5',
  'state.held.items[0]?.days; state.held.items.at(-1)',
  'const { items } = state.held; items[items.length - 1]',
  'const [latest] = state.held.items',
  'count(state.held.items)',
  'total(state.held.items.slice(0, 5))',
  `state.held.next; ${SEARCH}`,
  `const { next } = state.held; ${SEARCH}`,
  `isWhole(state.held); ${SEARCH}`,
  '[1].map((state) => state.held.items.some(Boolean))',
])('accepts %s', (body) => expect(codesOf(doing(body))).toEqual([]));

test.each(['limit: 1', 'limit: 5, after: input.after', 'limit: 5, checked: false'])(
  'accepts a search of a page with %s',
  (page) => expect(codesOf(doing(SEARCH), { page })).toEqual([]),
);

test('accepts a fan-out, which no caller runs', () => {
  const more = 'copies: { from: loans, key: state.held.items.*.copyId }';
  expect(codesOf(doing(SEARCH), { more, access: 'internal' })).toEqual([]);
  expect(codesOf(doing(SEARCH), { more })).toEqual(['ATLAS112']);
});
