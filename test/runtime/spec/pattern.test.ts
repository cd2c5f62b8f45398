import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { is, parse } from '../../../runtime/spec-entry.js';
import { messagesOf } from '../../support/specs.js';

const ATOMS =
  String.raw`a b - , é 😀 . \. \/ \s \S \d \D \w \W \n \v \0 \cJ \x61 \u0061 \u{1F600} \ud83d\ude00 \ud83d \ude00
  [^] [] [a-c] [^a\s] [\b] [\]\-] [[:a] [\ud83d] [😀-😎] [^\S\n] \p{L} \P{Lu} \p{Script=Greek} [^\p{Emoji}\d]`.split(
    /\s+/,
  );
const COUNTS = ['', '', '', '*', '+', '?', '*?', '{2}', '{02}', '{0}', '{1,}', '{0,2}?'];
const CHARACTERS = [...'aaabAc1_-,./[]: \n\r\v\0\b\u00a0\u0085\u2028\ufeffé\u212aπ😀😎𐐀', '\ud83d', '\ude00'];

const { choice: patterns } = fc.letrec((tie) => ({
  choice: fc.array(tie('sequence'), { minLength: 1, maxLength: 2 }).map((options) => options.join('|')),
  sequence: fc.array(tie('term'), { maxLength: 3 }).map((terms) => terms.join('')),
  term: fc.oneof(
    { maxDepth: 2 },
    { weight: 5, arbitrary: fc.tuple(fc.constantFrom(...ATOMS), fc.constantFrom(...COUNTS)).map((it) => it.join('')) },
    { weight: 2, arbitrary: fc.constantFrom('^', '$', '\\b', '\\B') },
    fc
      .tuple(fc.constantFrom('(', '(?:', '(?<é$>'), tie('choice'), fc.constant(')'), fc.constantFrom(...COUNTS))
      .map((it) => it.join('')),
  ),
}));
const texts = fc.array(fc.string({ unit: fc.constantFrom(...CHARACTERS), maxLength: 4 }), {
  minLength: 30,
  maxLength: 30,
});

/** Notes each expression that JavaScript's own engine is asked to run on `text`. */
function nativeRunsOn(text, run) {
  const spy = vi.spyOn(RegExp.prototype, 'test');
  onTestFinished(() => spy.mockRestore());
  run();
  return spy.mock.contexts.filter((_, at) => spy.mock.calls[at][0] === text).map(({ source }) => source);
}

test('a pattern means what it means to JavaScript', () => {
  fc.assert(
    fc.property(patterns, fc.boolean(), texts, (body, anchored, samples) => {
      let names = 0;
      const pattern = (anchored ? `^(?:${body})$` : body).replaceAll('<é$>', () => `<é$${names++}>`);
      // Left to itself, V8 also tries `\B` between the halves of a surrogate pair, which the standard rules out.
      const native = new RegExp(`^[^]*?(?:${pattern})`, 'u');
      expect(samples.filter((text) => is.matching(text, pattern) !== native.test(text))).toEqual([]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('neither the validator nor the wording of an issue backtracks', () => {
  const pattern = '^.+@.+\\..+$';
  const text = '@.'.repeat(50).concat('\n');
  is.matching('', pattern);
  const runs = nativeRunsOn(text, () => {
    expect(is.matching(text, pattern)).toBe(false);
    expect(parse({ shape: { kind: 'string', pattern }, named: {} }, text, 'refuse').ok).toBe(false);
  });
  expect(runs).not.toContain(pattern);
});

const withDefault = (pattern) =>
  messagesOf(`shapes:\n  S: { $type: string, $pattern: '${pattern}', $default: ${'a'.repeat(60)}b }`);

test('a pattern that would backtrack without end is accepted, and judges a value', () => {
  expect(withDefault('^(a+)+$')).toEqual([expect.stringContaining('must match the pattern')]);
});

test.each([
  ['(?=a)', 'ATLAS056'],
  ['(?!a)', 'ATLAS056'],
  ['(?<=a)', 'ATLAS056'],
  ['(?<!a)', 'ATLAS056'],
  ['(a)\\1', 'ATLAS056'],
  ['(?<x>a)\\k<x>', 'ATLAS056'],
  ['a{1001}', 'ATLAS034'],
  ['(a{40}){40}', 'ATLAS034'],
  ['(abcdefghijklmnop){1000}', 'ATLAS034'],
  ['a'.repeat(1001), 'ATLAS034'],
])('pattern %# is refused', (pattern, code) => {
  expect(withDefault(pattern)).toEqual([expect.stringContaining(code)]);
});

test('a refused pattern in a shape that was stored earlier keeps its meaning', () => {
  const stored = { shape: { kind: 'string', pattern: '^(?!-)(.)\\1' }, named: {} };
  expect(['aa', 'ab', '--'].map((text) => parse(stored, text, 'exact').ok)).toEqual([true, false, false]);
});
