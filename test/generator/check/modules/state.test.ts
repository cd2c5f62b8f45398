import { expect, test } from 'vitest';
import { borrow, EVERYTHING, findingsIn } from './support.js';

const REJECT = "return d.reject('too-long');";
const EMPTY = 'const EMPTY = { items: [], total: 0 };';
const ROWS = 'const ROWS = [{ id: 1, tags: [] }, { id: 2, tags: [] }];';
const check = (preamble: string, body: string, others = {}) =>
  findingsIn(borrow(`${body};\n${REJECT}`, preamble), others);

test.each([
  ['let n = 0;', 'n++', 'n'],
  ['var last;', '[last] = [input]', 'last'],
  ['let cache; const get = () => (cache ??= {});', 'get()', 'cache'],
  ['let rate = 1; export function setRate(to) { rate = to; }', 'rate', 'rate'],
  ['const next = (() => { let n = 0; return () => ++n; })();', 'next()', 'n'],
  [
    'const memo = (f) => { const seen = new Map(); return (x) => seen.set(x, f(x)); }; const g = memo(String);',
    'g(1)',
    'seen',
  ],
  [EMPTY, 'const cart = state.cart ?? EMPTY; cart.items.push(1)', 'cart.items'],
  [EMPTY, 'const cart = { ...EMPTY }; cart.items.push(1)', 'cart.items'],
  [EMPTY, 'const cart = Object.assign({}, EMPTY); cart.items.push(1)', 'cart.items'],
  [EMPTY, 'const { cart: { items } = EMPTY } = state; items[0] = 1', 'items'],
  [EMPTY, 'const { total, ...rest } = EMPTY; rest.items.length = 0', 'rest.items'],
  [EMPTY, 'state.cart ??= EMPTY; state.cart.total += 1', 'state.cart'],
  [EMPTY, 'let cart = EMPTY; if (now) cart = { total: 0 }; cart.total++', 'cart'],
  [EMPTY, 'delete (EMPTY as any).total', 'EMPTY as any'],
  [EMPTY, 'const { assign } = Object; assign(EMPTY, input)', 'EMPTY'],
  [EMPTY, "Reflect.set(EMPTY, 'total', 1)", 'EMPTY'],
  [EMPTY, 'Array.prototype.push.apply(EMPTY.items, [1])', 'EMPTY.items'],
  [`${EMPTY} const add = (to, x) => to.push(x); const get = () => EMPTY;`, 'add(get().items, 1)', 'to'],
  [`${EMPTY} function add(cart = EMPTY) { cart.total++; }`, 'add(state.cart)', 'cart'],
  ['const EMPTY = Object.freeze({ items: [] });', 'EMPTY.items.push(1)', 'EMPTY.items'],
  ['const make = () => ({ items: [] }); const EMPTY = make();', 'EMPTY.items.push(1)', 'EMPTY.items'],
  ['const EMPTY = JSON.parse("{}");', 'EMPTY.items.push(1)', 'EMPTY.items'],
  [ROWS, 'ROWS.sort()', 'ROWS'],
  [ROWS, 'ROWS.find((row) => row.id === 1).id = 3', 'ROWS.find((row) => row.id === 1)'],
  [ROWS, '[...ROWS].filter(Boolean).forEach((row) => row.tags.pop())', 'row.tags'],
  [ROWS, 'for (const [, row] of Object.entries(ROWS)) row.id++', 'row'],
  [ROWS, 'for (const [, row] of new Map(ROWS.map((one) => [one.id, one]))) row.id++', 'row'],
  ['const NONE = [];', 'input.lines.reduce((all, line) => { all.push(line); return all; }, NONE)', 'all'],
  ['const seen = new Set();', 'if (seen.add(input).size > 1) {}', 'seen'],
  ['const day = new Date(0);', 'day.setUTCDate(2)', 'day'],
  ['class Count { #n = 0; next() { return ++this.#n; } } const count = new Count();', 'count.next()', 'this'],
  [
    'class A { constructor(private all = []) {} add() { this.all.push(1); } } class B extends A {} const b = new B();',
    'b.add()',
    'this.all',
  ],
  ['class A { static n = 0; constructor() { A.n++; } }', 'new A()', 'A'],
  ['class Bag extends Map {} const bag = new Bag();', 'bag.set(1, 2)', 'bag'],
  ['const ids = { n: 0, get next() { return this.n++; } };', 'ids.next', 'this'],
  ['const ids = { n: 0, next() { return this.n++; } }; const next = ids.next.bind(ids);', 'next()', 'this'],
  ['function* count() { for (let n = 0; ; n++) yield n; } const ids = count();', 'ids.next()', 'ids'],
  ['namespace Carts { export const all = []; }', 'Carts.all.push(1)', 'Carts.all'],
  ['const ALL = []; const add = ALL.push.bind(ALL);', 'add(1)', 'add(1)'],
  ['const WORD = /a/y;', "'a'.match(WORD)", 'WORD'],
  ['function f() {}', 'f.last = input', 'f'],
  ['const WORD = /a/g;', "WORD.test('a')", 'WORD'],
  ["const WORD = new RegExp('a', 'y');", "WORD.exec('a')", 'WORD'],
  ["import { Cache } from 'some-cache'; const cache = new Cache();", 'cache.set(1, 2)', 'cache'],
  ['', 'globalThis.last = input', 'globalThis'],
])('%s %s shares state', (preamble, body, marked) => {
  expect(check(preamble, body)).toMatchObject([{ code: 'ATLAS108', marked }]);
});

test.each([
  ['export type A = { a: 1 }; export interface B { b(): A } abstract class C { abstract c: A; declare d: B; }', ''],
  ['let limit = 3;', 'let n = limit; n++'],
  [ROWS, 'ROWS.map((row) => ({ ...row })).sort().forEach((row) => { row.id++; })'],
  [ROWS, '[...ROWS].sort(); ROWS.slice().reverse(); ROWS.filter(Boolean).pop(); Object.keys(ROWS).sort()'],
  [ROWS, 'const all = []; for (const row of ROWS) all.push(row); all.sort()'],
  [ROWS, 'ROWS.reduce((byId, row) => { (byId[row.id] ??= []).push(row); return byId; }, {})'],
  [ROWS, 'const by = new Map(); for (const row of ROWS) by.set(row, []); for (const [, list] of by) list.push(1)'],
  [`${ROWS} const BY_ID = {}; for (const row of ROWS) BY_ID[row.id] = row; ROWS.sort();`, 'BY_ID[1]'],
  ['const add = (to, x) => to.push(x); const ALL = []; add(ALL, 1);', 'add([], 2)'],
  [`${EMPTY} const same = (x) => x;`, 'same(EMPTY); same({}).total = 1'],
  [EMPTY, 'const cart = { ...EMPTY }; cart.total++'],
  [EMPTY, 'const cart = { ...EMPTY, items: [...EMPTY.items] }; cart.items.push(1)'],
  [EMPTY, 'const cart = { ...EMPTY }; cart.items = [...cart.items]; cart.items.push(1)'],
  [EMPTY, 'let cart = state.cart ?? EMPTY; cart = structuredClone(cart); cart.items.push(1)'],
  [EMPTY, 'const [a, b] = [EMPTY, []]; b.push(a); state.cart.items.push(1)'],
  ['const make = () => ({ items: [] }); const EMPTY = make();', 'make().items.push(1)'],
  [
    'class Money { constructor(n) { this.n = n; } add(n) { return new Money(this.n + n); } } const ZERO = new Money(0);',
    'ZERO.add(1)',
  ],
  ['class Count { n = 0; next() { this.n++; } } const unused = new Count();', 'new Count().next()'],
  ["import Big from 'some-numbers'; const ZERO = new Big(0);", 'const sum = ZERO.add(1)'],
  [`${EMPTY} class Box { constructor(v) { this.v = v; } }`, 'new Box(EMPTY); new Box([]).v.push(1)'],
  ['const WORD = /a/g, ONE = /a/;', "'a'.replace(WORD, ''); 'a'.matchAll(WORD); ONE.test('a'); /a/g.test('a')"],
  ['const walk = (node) => { node.seen = true; node.children.forEach(walk); };', 'walk(input)'],
])('%s %s shares none', (preamble, body) => {
  expect(check(preamble, body)).toEqual([]);
});

test('state is followed through aliases, namespaces and default exports', () => {
  const findings = check("import * as lib from '@/index.js';", 'lib.add(lib.empty)', {
    'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }',
    'lib/index.ts':
      "export { default as empty } from './empty.json';\nexport const add = (cart) => cart.items.push(1);",
    'lib/empty.json': '{ "items": [] }',
  });
  expect(findings).toMatchObject([{ code: 'ATLAS108', place: 'lib/index.ts:2' }]);
});

test('a task may keep state, but not in a file that decisions load', () => {
  const findings = findingsIn("import './rates.js'; export default {};", {
    'specs/loans.yaml': EVERYTHING,
    'specs/rates.ts': 'export const RATES = {};',
    'specs/loans.tasks.ts': `import { RATES } from './rates.js';
let calls = 0;
export default { async Remind() { calls++; globalThis.pool = 1; new Date().getHours(); RATES.eur = 2; } };`,
  });
  expect(findings.filter(({ code }) => code > 'ATLAS104')).toMatchObject([{ code: 'ATLAS108', marked: 'RATES' }]);
});

test('long chains of helpers, and deep nests of functions, are followed to the end', () => {
  const chain = Array.from({ length: 3000 }, (_, at) => `const f${at} = (x) => f${at + 1}(x);`).join('\n');
  expect(check(`${EMPTY}\n${chain}\nconst f3000 = (x) => x;`, 'f0(EMPTY).total++')).toMatchObject([
    { code: 'ATLAS108' },
  ]);
  let nest = 'EMPTY.total++;';
  for (let depth = 0; depth < 40; depth++) nest = `const f = () => { ${nest} }; f(); f();`;
  expect(check(EMPTY, nest)).toMatchObject([{ code: 'ATLAS108' }]);
});
