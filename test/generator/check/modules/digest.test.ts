import { rmSync, utimesSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { Tracer } from '../../../../generator/check/modules/state/trace.js';
import { applicationAt, codeDigest } from '../../../../generator/project/application.js';
import { Project } from '../../../../generator/project/project.js';
import { watchProject } from '../../../../generator/project/watch.js';
import { Catalog } from '../../../../runtime/decide/catalog.js';
import { tempProject } from '../../../support/project.js';

const DECIDE = 'specs/totals.decide.ts';
const SALES = 'specs/sales.yaml';
const FILES = {
  'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }',
  'package.json': '{ "type": "module", "imports": { "#lib/*": "./lib/*" } }',
  'specs/sales.yaml': `capability: sales
emits:
  Sold: { buyer: string, cents: int }
sends:
  Ship:
upgrades:
  Sold:
    - from: { buyer: string, euros: int }
      examples: [{ name: a euro, value: { buyer: a, euros: 1 }, expect: { cents: 100 } }]
commands:
  Sell:
    access: user
    allow: [ATLAS009]
    examples: [{ name: sells, expect: { emits: [Sold], sends: [Ship] } }]
tasks:
  Ship: { input: {} }
`,
  'specs/sales.decide.ts': `export default {
  commands: { Sell: (_, d) => d.accept({}) },
  upgrades: { Sold: [({ buyer, euros }) => ({ buyer, cents: euros * 100 })] },
};`,
  'specs/sales.tasks.ts': "export default { async Ship(_, t) { await import('../lib/post.js'); return t.done(); } };",
  'specs/totals.yaml': `capability: totals
views:
  totals:
    row: { buyer: string, cents: int }
    key: buyer
    on:
      Sold: { needs: { buyer: string, cents: int }, key: { fn: buyerOf } }
queries:
  Ping: { access: user, output: { n: int } }
`,
  [DECIDE]: `import * as money from '../lib/index.js';
const BONUS = 5;
function sum(a, b) { if (a > b) return a + b; return b + a; }
const totals = {
  Sold: ({ fact, row }) => ({ buyer: fact.buyer + \`\n\${'x'}\`, cents: sum(row?.cents ?? 0, money.net(fact.cents)) + BONUS }),
};
export default {
  views: { totals },
  keys: { buyerOf: (fact) => fact.buyer.trim() },
  ...{ queries: { Ping: (_, d) => d.answer({ n: money.other(1) }) } },
};`,
  'lib/index.ts': "export * from './net.js';",
  'lib/net.ts': `import { TAX } from '@/tax.js';
import fee from '#lib/fee.js';
import rates from './rates.json' with { type: 'json' };
export const net = (cents) => cents - TAX - fee - rates.eur;
export const other = (n) => n * 7;`,
  'lib/tax.ts': 'export const TAX = 19;',
  'lib/fee.ts': 'export default 30;',
  'lib/rates.json': '{ "eur": 1 }',
  'lib/post.ts': 'export const stamp = 80;',
};

async function generated(files: Record<string, string> = {}) {
  const project = tempProject({ ...FILES, ...files });
  const generator = new Project(project.root);
  expect((await generator.generate()).diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  const table = () => project.read('generated/totals/schema.sql').match(/totals\$view_\w+/)?.[0];
  function edit(path: string, from: string, to: string) {
    expect(project.read(path)).toContain(from);
    project.write({ [path]: project.read(path).replaceAll(from, () => to) });
  }
  return {
    project,
    generator,
    table,
    edit,
    isStale: async () => (await applicationAt(project.root).whyStale()) !== undefined,
  };
}

test.each([
  ['the projection', DECIDE, '+ BONUS', '- BONUS'],
  ['a constant', DECIDE, 'BONUS = 5', 'BONUS = 6'],
  ['the type of a constant', DECIDE, 'BONUS = 5', "BONUS = '5'"],
  ['a helper', DECIDE, 'return b + a', 'return a + a'],
  ['an optional member', DECIDE, 'row?.cents', 'row.cents'],
  ['a key function', DECIDE, 'trim()', 'trimEnd()'],
  ['a helper behind export *', 'lib/net.ts', 'cents - TAX', 'cents + TAX'],
  ['a file behind a path alias', 'lib/tax.ts', '19', '20'],
  ['a file behind a subpath import', 'lib/fee.ts', '30', '31'],
  ['a JSON file', 'lib/rates.json', '1', '2'],
  ["an upgrade of another capability's fact", 'specs/sales.decide.ts', '100', '101'],
])('an edit to %s makes a new view', async (_, path, from, to) => {
  const { generator, table, edit, isStale } = await generated();
  const before = table();
  edit(path, from, to);
  expect(await isStale()).toBe(true);
  expect((await generator.compare()).changes).not.toEqual([]);
  await generator.generate();
  expect(table()).not.toBe(before);
  expect(await isStale()).toBe(false);
});

test.each([
  ['comments', DECIDE, 'BONUS = 5;', 'BONUS /* cents */ = 5; // a gift'],
  ['line ends', DECIDE, '\n', '\r\n'],
  ['quotes', DECIDE, "'x'", '"x"'],
  ['a quoted key', DECIDE, 'cents: sum', "'cents': sum"],
  ['the spelling of a number', DECIDE, '= 5', '= (0x5)'],
  ['braces', DECIDE, 'return a + b;', '{ return a + b };'],
  ['types', DECIDE, 'sum(a, b) {', 'sum<T>(a: number, b?: T): number { type N = 1;'],
  ['a cast', DECIDE, '(fact.cents)', '(fact!.cents as number)'],
  ["a variable's name", DECIDE, 'BONUS', 'GIFT'],
  ['another handler', DECIDE, 'other(1)', 'other(2)'],
  ['a helper that only another handler uses', 'lib/net.ts', '* 7', '* 8'],
  ['the file in which a constant lives', 'lib/net.ts', "import { TAX } from '@/tax.js';", 'const TAX = 19;'],
])('a change of %s keeps the view', async (_, path, from, to) => {
  const { generator, edit } = await generated();
  edit(path, from, to);
  expect((await generator.compare()).changes).toEqual([]);
});

test('the arguments of a function that makes the projections count', async () => {
  const made = FILES[DECIDE].replace('totals = {', 'make = (BONUS) => ({').replace('};', '}), totals = make(1);');
  const { generator, edit } = await generated({ [DECIDE]: made });
  edit(DECIDE, 'make(1)', 'make(2)');
  expect((await generator.compare()).changes).not.toEqual([]);
});

test.each([
  'const RATES = {}; RATES.eur = 11;',
  'const RATES = new Map(); const add = (to, n) => to.set(n, n); for (const n of [11]) add(RATES, n);',
  'let RATES; function set(n) { RATES = n; } const done = set(11);',
])('what fills a table as the module loads counts: %s', async (table) => {
  const { generator, edit } = await generated({
    'lib/tax.ts': `${table}\nconst other = []; other.push(22);\nexport const TAX = RATES;`,
  });
  edit('lib/tax.ts', '22', '23');
  expect((await generator.compare()).changes).toEqual([]);
  edit('lib/tax.ts', '11', '12');
  expect((await generator.compare()).changes).not.toEqual([]);
});

test('a digest stays the same from one version of Atlas and its parser to the next', async () => {
  expect(
    (await generated()).project.read('generated/totals/registry.ts').match(/code: '(\w+)'/)?.[1],
  ).toMatchInlineSnapshot(`"1d1d46e214c79a66"`);
});

test('schema.sql names the table that the runtime uses', async () => {
  const { project, table } = await generated({ 'lib/net.ts': 'export const net = (n) => n, other = net;' });
  const { registry } = await import(project.path('generated/registry.ts'));
  expect(new Catalog(registry).view('totals').table.name).toBe(table());
});

test('a module that generate creates is up to date at once', async () => {
  const project = tempProject({ 'specs/sales.yaml': FILES['specs/sales.yaml'] });
  await new Project(project.root).generate();
  expect((await new Project(project.root).compare()).changes).toEqual([]);
});

test('a watch follows a helper behind an alias', async () => {
  const { project, table, edit } = await generated();
  const before = table();
  const stop = new AbortController();
  await watchProject(project.root, {
    signal: stop.signal,
    onGeneration: ({ changes }) => (changes.length > 0 ? stop.abort() : edit('lib/tax.ts', '19', '20')),
    onError: () => stop.abort(),
  });
  expect(table()).not.toBe(before);
});

test('staleness goes by content, and excuses absent files that never run', async () => {
  const { project, edit, isStale } = await generated();
  for (const path of ['map.md', '.gitignore', 'sales/examples.test.ts']) rmSync(project.path(`generated/${path}`));
  expect(await isStale()).toBe(false);
  edit('specs/sales.yaml', 'access: user', 'access: { roles: [admin] }');
  for (const path of project.list()) utimesSync(project.path(path), 1e9, 1e9);
  expect(await isStale()).toBe(true);
});

test.each([
  [true, DECIDE, 'other(1)', 'other(2)'],
  [true, 'specs/sales.tasks.ts', 't.done()', "t.fail('no')"],
  [true, 'lib/post.ts', '80', '85'],
  [true, SALES, 'access: user', 'access: public'],
  [true, SALES, 'cents: int }', 'cents: int(0..) }'],
  [true, SALES, 'input: {} }', 'input: {}, attempts: 2 }'],
  [true, SALES, 'sends:\n', 'retired: [Gone]\nsends:\n'],
  [true, 'specs/totals.yaml', '{ fn: buyerOf }', 'fact.buyer'],
  [false, SALES, 'name: sells', 'name: sells well'],
  [false, SALES, 'access: user', "intent: Sells. # at once\n    access:   'user'"],
  [false, 'lib/post.ts', '= 80;', '=\r\n 80 // cents'],
])('the digest of all code changes (%s) with %s: %s', async (changes, path, from, to) => {
  const { project, edit } = await generated();
  const before = codeDigest(project.root);
  edit(path, from, to);
  expect(applicationAt(project.root).codeDigest() !== before).toBe(changes);
});

test.each([
  [true, '{ renamedFrom: Bought, payload: { id: string, n: { $type: int, $default: 1 }, box: Box } }', ''],
  [true, '$default: 1', '$default: 2'],
  [true, '$default: 3', '$default: 4'],
  [true, 'id: string, n', 'id: uuid, n'],
  [false, '$default: 5', '$default: 6'],
  [false, 'box: Box', 'box: Box, more: { $type: int, $default: 1 }'],
  [false, 'id: string, n', 'id: string(..99), n'],
])('a view is rebuilt (%s) when its fact changes: %s %s', async (rebuilds, from, to) => {
  const fact = '{ id: string, n: { $type: int, $default: 1 }, box: Box }';
  const { project, generator, table, edit } = await generated({
    'specs/packing.yaml': `capability: packing
shapes: { Box: { sides: [{ wide: { $type: int, $default: 3 }, tall: { $type: int, $default: 5 } }], inner?: Box } }
emits: { Packed: ${fact} }`,
    'specs/totals.yaml': `capability: totals
views:
  totals:
    row: { id: string }
    key: id
    on: { Packed: { needs: { id: string, n: int, box: { inner?: { sides: [{ wide: int }] } } }, key: fact.id } }`,
    [DECIDE]: 'export default { views: { totals: { Packed: ({ fact }) => ({ id: fact.id }) } } };',
  });
  const before = table();
  edit('specs/packing.yaml', ...((to ? [from, to] : [fact, from]) as [string, string]));
  expect((await generator.generate()).specs).toBeDefined();
  expect(table() !== before).toBe(rebuilds);
  expect((await new Project(project.root).compare()).changes).toEqual([]);
});

test('staleness names a file, or the errors of the specs', async () => {
  const { project, edit } = await generated();
  edit(SALES, 'access: user', 'access: public');
  expect(await applicationAt(project.root).whyStale()).toMatch(/^generated\/sales\/registry.ts is stale, and \d other/);
  edit(SALES, 'access: public', 'access: nobody');
  expect(await applicationAt(project.root).whyStale()).toMatch(/atlas check/);
});

test('what a server asks at its start traces no handler', async () => {
  const { project } = await generated();
  const traced = vi.spyOn(Tracer.prototype, 'callEverything');
  const application = applicationAt(project.root);
  expect(await application.whyStale()).toBeUndefined();
  expect(application.codeDigest()).toBeDefined();
  expect(traced).not.toHaveBeenCalled();
  traced.mockRestore();
});
