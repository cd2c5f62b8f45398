import { describe, expect, test } from 'vitest';
import { borrow, findingsIn, LOANS } from './support.js';

const LISTED = "if (input.days > 28) return d.reject('too-long');\n";

describe('a listed code counts as produced', () => {
  test.each([
    ['in a conditional', "return d.reject(input.days ? 'too-long' : 'too-short');", ''],
    ['as a constant', 'return d.reject(LONG);', "const LONG = 'too-long' as const;"],
    [
      'from a table',
      'return d.reject(CODES[input.kind]);',
      "const CODES = Object.freeze({ a: 'too-long', b: 'unused' });",
    ],
    ['from an enum', 'return d.reject(Code.Long);', "enum Code { Long = 'too-long' }"],
    ['joined from constants', 'return d.reject(`${TOO}-long`);', "const TOO = 'too';"],
    [
      'returned',
      'const code = check(input); if (code) return d.reject(code);',
      "function check(x) { if (x) return 'too-long'; return null; }",
    ],
    [
      'returned beside another word',
      "const v = check(input); if (v !== 'fine') return d.reject(v);",
      "const check = (x) => (x ? 'too-long' : 'fine');",
    ],
    [
      'returned in an object',
      'const r = check(input); if (!r.ok) return d.reject(r.code);',
      "const check = (x) => (x ? { ok: false, code: 'too-long' } : { ok: true });",
    ],
    ['passed on', "return refuse(d, 'too-long');", 'const refuse = (decider, code) => decider.reject(code);'],
    [
      'found in a list',
      'for (const [code, bad] of RULES) if (bad(input)) return d.reject(code);',
      "const RULES = [['too-long', (x) => x]];",
    ],
    ['spread', 'return d.reject(...problem());', "const problem = () => ['too-long', {}] as const;"],
    [
      'by a callback',
      'return RULES.map((rule) => rule({ d }))[0];',
      "const RULES = [({ d }) => d.reject('too-long')];",
    ],
    ['by a destructured method', "const { reject: no } = d; return no('too-long');", ''],
    ['assigned later', "let code = ''; if (input.days) code = 'too-long'; if (code) return d.reject(code);", ''],
    ['by a recursive helper', 'return d.reject(f(3));', "const f = (n) => (n ? f(n - 1) : 'too-long');"],
    ['perhaps by a package', 'return guard(d);', "import { guard } from '@acme/guards';"],
    ['by an imported helper', 'return helpers.limit(d);', "import * as helpers from './helpers.js';"],
  ])('%s', (_, body, preamble) => {
    const helpers =
      "export const limit = (d) => d.reject('too-long');\nexport const other = (d) => d.reject('for-another-capability');";
    expect(findingsIn(borrow(body, preamble), { 'specs/helpers.ts': helpers })).toEqual([]);
  });
});

test('a listed code that is only mentioned is reported in the spec', () => {
  expect(findingsIn(borrow("// d.reject('too-long')\nconst unused = 'too-long'; return d.accept({});"))).toMatchObject([
    { code: 'ATLAS015', place: 'specs/loans.yaml:8', marked: 'too-long' },
  ]);
});

test.each([
  ["return d.reject('tooLate');", "'tooLate'", /not kebab-case/],
  ["return d.reject('closed');", "'closed'", /`Borrow` no code `closed`/],
  ["return d.reject(now ? 'too-short' : 'closed');", "'closed'", /`closed`/],
  ["const no = (x, code) => x.reject(code); return no(d, 'closed');", "'closed'", /`closed`/],
  ['return d.reject(input.why);', 'input.why', /must be a constant/],
  ['return d.reject(`is-${state.loan.status}`);', '`is-${state.loan.status}`', /must be a constant/],
  ["const code = 'is-' + input.why; return d.reject(code);", 'code', /must be a constant/],
])('%s is refused', (body, marked, message) => {
  expect(findingsIn(borrow(LISTED + body))).toMatchObject([
    { code: 'ATLAS015', marked, message: expect.stringMatching(message) },
  ]);
});

test('a misspelt code is one mistake, though it also leaves the right one unproduced', () => {
  expect(findingsIn(borrow("return d.reject('too-lnog');"))).toMatchObject([{ help: 'Did you mean `too-long`?' }]);
});

test("one handler may not use another's code", () => {
  const renew = LOANS.slice(LOANS.indexOf('  Borrow')).replace('Borrow', 'Renew').replace('too-long', 'overdue');
  const decide = `export default { commands: {
    Borrow: (_, d) => d.reject('too-long') ?? d.reject('overdue'),
    Renew: (_, d) => d.reject('overdue'),
  } };`;
  expect(findingsIn(decide, { 'specs/loans.yaml': LOANS + renew })).toMatchObject([
    { place: 'specs/loans.decide.ts:2', marked: "'overdue'" },
  ]);
});

test('a handler inside a wrapper is followed', () => {
  const decide = `const guarded = (inner) => (context, d) => (context.actor ? inner(context, d) : d.reject('too-long'));
    export default { commands: { Borrow: guarded((_, decide) => decide.reject('closed')) } };`;
  expect(findingsIn(decide)).toMatchObject([{ code: 'ATLAS015', marked: "'closed'" }]);
});

test.each([
  ["d.write('members', 'k', {})", 'Send `members` a command, or emit a fact that it reacts to.'],
  ["((x, name) => x.remove(name, 'k'))(d, 'members')", 'Send `members` a command, or emit a fact that it reacts to.'],
  ["d.remove('loan', 'k')", 'Did you mean `loans`?'],
])('%s names a collection that is not owned', (effect, help) => {
  const members = 'capability: members\nowns: { members: { record: { name: string } } }\n';
  expect(findingsIn(borrow(LISTED + effect), { 'specs/members.yaml': members })).toMatchObject([
    { code: 'ATLAS017', help },
  ]);
});

test('methods of other objects are not effects', () => {
  const body =
    "const cart = { remove() {}, reject() {} }; ((x) => { x.remove('sku'); x.reject('Not A Code'); })(cart);";
  expect(findingsIn(borrow(LISTED + body))).toEqual([]);
});

test('a long chain of helpers, each used twice, ends', () => {
  const chain = Array.from({ length: 1000 }, (_, n) => `const f${n} = (x) => (x ? f${n + 1}(x) : f${n + 1}(x));`);
  const preamble = `${chain.join('\n')}\nconst f1000 = () => 'too-long';`;
  expect(findingsIn(borrow('return d.reject(f0(input));', preamble))).toEqual([]);
});
