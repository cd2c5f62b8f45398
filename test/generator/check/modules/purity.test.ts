import { expect, test } from 'vitest';
import { borrow, findingsIn } from './support.js';

const REJECT = "return d.reject('too-long');";

test.each([
  ['Date.now()', 'Date.now'],
  ["Date['now']()", "Date['now']"],
  ['new Date()', 'new Date()'],
  ['new Date', 'new Date'],
  ['Date()', 'Date()'],
  ['new globalThis.Date()', 'new globalThis.Date()'],
  ['[1].map(Math.random)', 'Math.random'],
  ['(Math as any)?.random()', '(Math as any)?.random'],
  ["fetch('/x')", 'fetch'],
  ['process.env.LIMIT', 'process'],
  ['const options = { process }', 'process'],
  ['globalThis.process.env', 'globalThis.process'],
  ['crypto.randomUUID()', 'crypto'],
  ["eval('1')", 'eval'],
  ["new Function('return 1')", 'Function'],
  ["const f = new Intl.DateTimeFormat('en', { timeZone: 'UTC' }); f.format()", 'f.format()'],
  ['performance.now()', 'performance'],
  ['setTimeout(() => {})', 'setTimeout'],
  ['const { random } = Math', 'random'],
  ['const { Date: { now: clock } } = globalThis', 'now'],
  ['const D = Date; D.now()', 'D.now'],
  ['const load = async () => { await 1; }', 'async'],
  ["import('./other.js')", "import('./other.js')"],
  ['{ const process = 1; } process.pid', 'process'],
  ["const héllo = '😀'; Date.now()", 'Date.now'],
])('%s is impure', (code, marked) => {
  expect(findingsIn(borrow(`${code};\n${REJECT}`))).toMatchObject([
    { code: 'ATLAS105', marked, place: 'specs/loans.decide.ts:3' },
  ]);
});

test.each([
  'new Date(now).getUTCDay() + Date.parse(now) + Date.UTC(2026, 0) + Math.max(1, 2)',
  'const process = (x) => x; process(1)',
  'process(1); function process() {}',
  'if (now) { var fetch = 1; } fetch + 1',
  '[1].map(({ performance = 1, ...crypto }) => [performance, crypto])',
  'try {} catch (process) { process; }',
  'for (const process of []) process',
  'input.process.fetch; ({ crypto: 1, fetch() {} }); class A { process = 1 }',
  'process: for (;;) break process',
  'let f: typeof fetch | Promise<Date>',
  "'Date.now()' /* Math.random() */",
  'const Date = { now: () => 1 }; Date.now()',
])('%s is pure', (code) => {
  expect(findingsIn(borrow(`${code};\n${REJECT}`))).toEqual([]);
});

test('an async handler gets one message, however often it awaits', () => {
  const decide = `export default { commands: { async Borrow(_, d) { await 1; await 2; ${REJECT} } } };`;
  expect(findingsIn(decide)).toMatchObject([{ code: 'ATLAS105', marked: 'async' }]);
});

test.each([
  "import fs from 'node:fs';",
  "import 'fs/promises';",
  "export { join } from 'node:path';",
  'await 1;',
  'declare const process: any; process.env;',
])('%s is impure at the top of a module', (preamble) => {
  expect(findingsIn(borrow(REJECT, preamble))).toMatchObject([{ code: 'ATLAS105' }]);
});

test('helpers are followed through re-exports, folders and cycles, outside specs/ too', () => {
  const findings = findingsIn(borrow(REJECT, "import { stamp } from '../lib';"), {
    'lib/index.ts': "export * from './clock.js';",
    'lib/clock.ts': "import '../specs/loans.decide.js';\nexport const stamp = () => Date.now();",
  });
  expect(findings).toMatchObject([{ code: 'ATLAS105', place: 'lib/clock.ts:2' }]);
});

test.each([
  "import type { Io } from './io.js';",
  "import { type Io } from './io.js';",
  "import { Io } from './io.js'; let io: Io;",
  "export type { Io } from './io.js';",
  "import type { Stats } from 'node:fs';",
  "import '../generated/io.js';",
])('%s loads no helper', (preamble) => {
  const io = 'export interface Io {}\nfetch("/");';
  expect(findingsIn(borrow(REJECT, preamble), { 'specs/io.ts': io, 'generated/io.ts': io })).toEqual([]);
});
