import { expect, test } from 'vitest';
import { ambiguousRepetition } from '../../../generator/model/shapes/backtracking.js';
import { messagesOf } from '../../support/specs.js';

test.each([
  [/^(a+)+$/u, '(a+)+'],
  [/^x(\w+\s?)*$/u, '(\\w+\\s?)*'],
  [/^(\d|[0-5])*?$/u, '(\\d|[0-5])*?'],
  [/^(\d{1,3})+$/u, '(\\d{1,3})+'],
  [/^(.*,){20}x/u, '(.*,){20}'],
  [/^((a?|b?)c)*$/u, '((a?|b?)c)*'],
  [/^(?<word>\p{Script=Greek}|\p{L}){2,}$/u, '(?<word>\\p{Script=Greek}|\\p{L}){2,}'],
  [/^(😀|\u{1F600})+$/u, '(😀|\\u{1F600})+'],
  [/^(\.|.)+$/u, '(\\.|.)+'],
  [/(?=(a*)*b)/u, '(a*)*'],
])('%s is exponential', ({ source }, repetition) => {
  expect(ambiguousRepetition(source)).toBe(repetition);
});

test.each([
  /^[a-z]+(-[a-z]+)*$/u,
  /^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]{2,}$/u,
  /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==)?$/u,
  /^\p{L}+(?:[ '-]\p{L}+)*$/u,
  /^(?:\.(?:0|[1-9]\d*|\d*[a-z-][0-9a-z-]*))*$/u,
  /^((25[0-5]|2[0-4]\d|[01]?\d\d?)\.){3}\d+$/u,
  /^"(\\.|[^"\\])*"$/u,
  /^(\w+(\s|$))+/u,
  /^(\/([a-z]*)?)*$/u,
  /^((?!--)[(|)\]-])*$/u,
])('%s is not', ({ source }) => {
  expect(ambiguousRepetition(source)).toBeUndefined();
});

const withDefault = (pattern) =>
  messagesOf(`shapes:\n  S: { $type: string, $pattern: '${pattern}', $default: ${'a'.repeat(60)}b }`);

test('no value is tried against a refused pattern', () => {
  expect(withDefault('^(a+)+$')).toEqual([expect.stringMatching(/^ATLAS056/)]);
});

test('the longest pattern may nest all the way, and a longer one is refused', () => {
  const nested = (depth) => `${'('.repeat(depth)}a${')'.repeat(depth)}+`;
  expect(withDefault(nested(499))).toEqual([]);
  expect(withDefault(nested(500))).toEqual([expect.stringMatching(/^ATLAS034/)]);
});
