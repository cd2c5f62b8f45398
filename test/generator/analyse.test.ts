import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AnalysisCache, analyse } from '../../generator/compile.js';
import { renderText } from '../../generator/diagnostics/render/text.js';
import { modelOf, sourcesOf } from '../support/specs.js';

const library = Object.fromEntries(
  ['loans', 'members', 'returns'].map((name) => [
    `specs/${name}.yaml`,
    readFileSync(new URL(`../cases/library/specs/${name}.yaml`, import.meta.url), 'utf8'),
  ]),
);
const loans = library['specs/loans.yaml'];
const withLoans = (text) => ({ ...library, 'specs/loans.yaml': text });

describe('a file as people save it gives the same model', () => {
  const text = `${loans}shapes:\n  Note:\n    $type: string\n    $doc: |\n      Two lines,\n      kept apart. # not a comment\n`;
  test.each([
    ['CRLF', text.replaceAll('\n', '\r\n')],
    ['CR', text.replaceAll('\n', '\r')],
    ['a byte-order mark', `\uFEFF${text}`],
    ['a byte-order mark, a marker and CRLF', `\uFEFF---\n${text}`.replaceAll('\n', '\r\n')],
    ['markers around it', `# Loans\n---\n${text}---\n`],
    ['an end marker', `${text}...\n`],
    ['a YAML 1.1 directive', `%YAML 1.1\n---\n${text}`],
    ['an indented document', text.replace(/^(?=.)/gm, '   ')],
    ['a tab after a colon', text.replace('access: user', 'access:\tuser')],
  ])('%s', (_, variant) => {
    expect(modelOf(withLoans(variant))).toEqual(modelOf(withLoans(text)));
  });
});

test('the order of files changes nothing', () => {
  expect(modelOf(Object.fromEntries(Object.entries(library).reverse()))).toEqual(modelOf(library));
});

test('positions count from the start of the text, byte-order mark included', () => {
  const [{ at }] = analyse(
    sourcesOf({ 'specs/a.yaml': '\uFEFFcapability: a\r\nemits:\r\n  A: { b: strng }\r\n' }),
  ).diagnostics;
  expect(at.file.text.slice(at.start, at.end)).toBe('strng');
});

describe('the cache', () => {
  test('keeps the capabilities of unchanged files, and still checks between them', () => {
    const cache = new AnalysisCache();
    const before = analyse(sourcesOf(library), cache).system.capabilities;
    const after = analyse(sourcesOf(withLoans(`${loans}# edited\n`)), cache).system.capabilities;
    expect(after.map((capability, at) => capability === before[at])).toEqual([false, true, true]);

    const changed = { ...library, 'specs/returns.yaml': library['specs/returns.yaml'].replace('loanId', 'loanId?') };
    expect(analyse(sourcesOf(changed), cache).diagnostics.map(({ code }) => code)).toEqual(['ATLAS080']);
    expect(analyse(sourcesOf(library), cache).diagnostics).toEqual([]);
  });

  test('reads everything again when a shapes file changes', () => {
    const cache = new AnalysisCache();
    const money = (shape) =>
      analyse(sourcesOf({ ...library, 'specs/a.shapes.yaml': `shapes: { Money: ${shape} }` }), cache).system
        .capabilities[0].named.Money;
    expect([money('int'), money('number')]).toEqual([{ kind: 'int' }, { kind: 'number' }]);
  });
});

test('no edit of a spec throws, or gives a place outside its file', () => {
  const pieces = [
    ...'{}[]:,-*&!|>?#\'"\n\t .$%',
    '<<: ',
    '*open',
    '$type',
    'null',
    '007',
    '---\n',
    '__proto__',
    '\n  ',
    '\n      ',
  ];
  const edit = fc.tuple(fc.nat(loans.length), fc.nat(12), fc.constantFrom('', ...pieces));
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const text = edits.reduce((sofar, [at, cut, piece]) => sofar.slice(0, at) + piece + sofar.slice(at + cut), loans);
      const { system, diagnostics } = analyse(sourcesOf(withLoans(text)));
      expect(system === undefined).toBe(diagnostics.some(({ severity }) => severity === 'error'));
      for (const { at } of diagnostics) expect(at.start <= at.end && at.end <= at.file.text.length).toBe(true);
      expect(renderText(diagnostics)).not.toMatch(/undefined|\[object/);
    }),
    { seed: 4, numRuns: 200 },
  );
});
