import { expect, test } from 'vitest';
import { borrow, EVERYTHING, findingsIn } from './support.js';

const BORROW = "(_, d) => d.reject('too-long')";
const BLOCKS = {
  commands: `{ Borrow: ${BORROW} }`,
  reactions: '{ Lent() {} }',
  views: '{ lent: { Lent() {} } }',
  queries: '{ GetLoan() {} }',
  keys: '{ loanKey() {} }',
  upgrades: '{ loans: [() => {}] }',
};

function findingsWith(
  blocks: Record<string, string | undefined>,
  tasks = 'export default { async Remind() { await fetch(process.env.URL); } };',
) {
  const members = Object.entries({ ...BLOCKS, ...blocks }).flatMap(([name, text]) =>
    text ? [`${name}: ${text}`] : [],
  );
  return findingsIn(`export default { ${members.join(', ')} };`, {
    'specs/loans.yaml': EVERYTHING,
    'specs/loans.tasks.ts': tasks,
  });
}

test('complete modules pass, and a task may be impure', () => {
  expect(findingsWith({})).toEqual([]);
});

test.each([
  [{ commands: '{}' }, 'the command `Borrow`', 'Borrow({ input, state }, d) {'],
  [{ commands: '{ Borrow: undefined }' }, 'the command `Borrow`', 'Borrow({ input, state }, d) {'],
  [{ reactions: undefined }, 'the reaction to `Lent`', 'reactions: {\n  Lent({ fact, state }, d) {'],
  [{ views: '{ lent: {} }' }, 'the projection of `Lent`', 'Lent({ fact, row }) {'],
  [{ views: '{}' }, 'the projection of `Lent`', 'lent: {\n  Lent('],
  [{ queries: '{}' }, 'the query `GetLoan`', 'GetLoan('],
  [{ keys: undefined }, 'the key function `loanKey`', 'keys: {\n  loanKey('],
  [{ upgrades: '{ loans: [] }' }, 'the upgrade of `loans` from version 1', '(v1) => {'],
])('%o lacks %s', (blocks, what, stub) => {
  expect(findingsWith(blocks)).toMatchObject([
    { code: 'ATLAS103', message: expect.stringContaining(what), help: expect.stringContaining(stub) },
  ]);
});

test.each([
  [{ commands: `{ Borow: ${BORROW} }` }, 'Borow', 'Did you mean `Borrow`?'],
  [{ queries: undefined, querys: '{ GetLoan() {} }' }, 'querys', 'Did you mean `queries`?'],
  [{ queries: undefined, reactions: '{ Lent() {}, GetLoan() {} }' }, 'GetLoan', 'Move it into the block `queries`.'],
  [{ views: '{ lent: { Lent() {}, constructor() {} } }' }, 'constructor', 'Declare it in the spec, or remove it here.'],
  [{ upgrades: '{ loans: [() => {}, (v2) => v2] }' }, '(v2) => v2', expect.stringContaining('`upgrades:`')],
])('%o has one surplus handler', (blocks, marked, help) => {
  expect(findingsWith(blocks)).toMatchObject([{ code: 'ATLAS104', marked, help }]);
});

test('a tasks module is matched too', () => {
  expect(findingsWith({}, 'export default { Notify() {} };')).toMatchObject([
    { code: 'ATLAS103', help: expect.stringContaining('async Remind({ input, state }, t)') },
    { code: 'ATLAS104', marked: 'Notify' },
  ]);
});

const GATHERINGS = [
  'const all = { commands: { NAME: f } } satisfies H; export default all;',
  'const all = { commands: { NAME: f } } as H; export { all as default };',
  "const key = 'NAME'; export default { commands: { [key]: f } };",
  "import { group } from './parts.js'; export default { commands: { ...group } };",
  "import parts from './parts.js'; export default { ...parts };",
  "export { default } from './parts.js';",
  'const define = (x) => x; export default define({ commands: { NAME: f } });',
];

test.each(GATHERINGS)('handlers are found in: %s', (gathering) => {
  const named = (name: string) =>
    findingsIn(`const f = ${BORROW};\n${gathering.replace('NAME', name)}`, {
      'specs/parts.ts': `export const group = { ${name}: ${BORROW} }; export default { commands: group };`,
    });
  expect(named('Borrow')).toEqual([]);
  expect(named('Borow')).toMatchObject([{ code: 'ATLAS104', help: 'Did you mean `Borrow`?' }]);
});

test.each([
  "import { more } from 'a-package'; export default { commands: { ...more } };",
  'export default { commands: Object.fromEntries([]) };',
  `const commands = {}; commands.Borrow = ${BORROW}; export default { commands };`,
  `const commands = {}; Object.assign(commands, { Borrow: ${BORROW} }); export default { commands };`,
  "import * as commands from './parts.js'; export default { commands };",
  'const a = { ...b }; const b = { ...a }; export default a;',
])('nothing is said where it cannot be known: %s', (decide) => {
  expect(findingsIn(decide, { 'specs/parts.ts': `export const Borrow = ${BORROW}; export const helper = 1;` })).toEqual(
    [],
  );
});

test.each(['', 'export const commands = {};', 'export default function handlers() {}'])(
  '%j exports no handlers',
  (decide) => {
    expect(findingsIn(decide)).toMatchObject([{ code: 'ATLAS102' }]);
  },
);

test('a syntax error is the only message, in a module or in its helper', () => {
  expect(findingsIn(borrow('const = 1;'))).toMatchObject([{ code: 'ATLAS101', place: 'specs/loans.decide.ts:3' }]);
  const decide = "import { commands } from './parts.js'; export default { commands };";
  expect(findingsIn(decide, { 'specs/parts.ts': 'export const commands = {' })).toMatchObject([
    { code: 'ATLAS101', place: 'specs/parts.ts:1' },
  ]);
});

test('a byte-order mark and CRLF move no position', () => {
  const decide = `\uFEFF${borrow("Date.now(); return d.reject('too-long');")}`.replaceAll('\n', '\r\n');
  expect(findingsIn(decide)).toMatchObject([{ marked: 'Date.now', place: 'specs/loans.decide.ts:3' }]);
});

test('a module saved as UTF-16 is told so', () => {
  const saved = Buffer.from(`\uFEFF${borrow('')}`, 'utf16le');
  expect(findingsIn('', { 'specs/loans.decide.ts': saved })).toMatchObject([{ code: 'ATLAS100' }]);
});

test('absurd nesting is refused before it reaches the parser', () => {
  expect(findingsIn(`export default ${'['.repeat(50_000)}${']'.repeat(50_000)};`)).toMatchObject([
    { code: 'ATLAS107' },
  ]);
});
