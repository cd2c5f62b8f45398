import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commentText, docComment, importPath } from '../../../generator/print/encode.js';
import { Code, inlineLiteral, literal } from '../../../generator/print/literal.js';
import { camelCase, Names, pascalCase } from '../../../generator/print/names.js';
import { AWKWARD_TEXTS, FIELD_NAMES } from '../../support/arbitraries.js';

const evaluate = (code: string) => new Function(`'use strict'; ${code}`)();
const pieces = fc.constantFrom(...AWKWARD_TEXTS, ...FIELD_NAMES, '*', '/', '\r', '\0', '\ud800', '\u202e');
const texts = fc.array(fc.oneof(pieces, fc.string({ unit: 'binary' }))).map((parts) => parts.join(''));

test('a literal evaluates to its value and holds nothing invisible', () => {
  const value = fc.dictionary(fc.oneof(pieces, texts), fc.oneof(texts, fc.jsonValue()));
  fc.assert(
    fc.property(value, (data) => {
      for (const code of [literal(data), inlineLiteral(data)]) {
        expect(JSON.stringify(evaluate(`return ${code}`))).toBe(JSON.stringify(data));
        expect(code.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cs}\u2028\u202e]/u);
      }
      expect(inlineLiteral(data)).not.toContain('\n');
    }),
    { seed: 1 },
  );
});

test('a literal breaks only where a line is too long', () => {
  const long = 'x'.repeat(110);
  expect(literal({ a: [1, 2], b: { long }, skipped: undefined, code: new Code('code') })).toBe(
    `{\n  a: [1, 2],\n  b: {\n    long: '${long}',\n  },\n  code,\n}`,
  );
});

test('no text ends a comment', () => {
  fc.assert(
    fc.property(texts, (text) => {
      expect(evaluate(`${docComment(text)}// ${commentText(text)}\nreturn 1`)).toBe(1);
    }),
    { seed: 1 },
  );
  expect(docComment('Pays <b>&\r\n\r\n`${x}`', '  ')).toBe('  /**\n   * Pays <b>&\n   *\n   * `${x}`\n   */\n');
});

test('names are distinct identifiers', () => {
  const names = new Names(['Handlers']);
  const wanted = [
    pascalCase('first name'),
    pascalCase('firstName'),
    'FirstName_2',
    'Handlers',
    camelCase('default'),
    '2fa',
    '',
  ];
  expect(wanted.map((name) => names.allocate(name))).toEqual([
    'FirstName',
    'FirstName_2',
    'FirstName_2_2',
    'Handlers_2',
    'default_2',
    '_2fa',
    '_',
  ]);
});

test('an import path is relative and names the compiled file', () => {
  expect(importPath('loans/registry.ts', "specs/jo's desk/loans.decide.ts", '.js')).toBe(
    `"../../specs/jo's desk/loans.decide.js"`,
  );
  expect(importPath('registry.ts', 'generated/loans/types.ts', '.js')).toBe("'./loans/types.js'");
  expect(importPath('registry.ts', 'generated/loans/types.ts', '')).toBe("'./loans/types'");
});
