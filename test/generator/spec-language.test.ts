import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { analyse } from '../../generator/compile.js';
import { SPEC_LIMITS } from '../../generator/diagnostics/limits.js';
import { LARGEST_PATTERN } from '../../runtime/spec-entry.js';
import { codeBlocks } from '../support/docs.js';
import { messagesOf } from '../support/specs.js';

const page = readFileSync(new URL('../../docs/spec-language.md', import.meta.url), 'utf8');

/** The cells of the table under this header. */
function rowsUnder(header) {
  const [, , ...rows] = page.slice(page.indexOf(header)).split('\n\n')[0].trim().split('\n');
  return rows.map((row) =>
    row
      .split(/(?<!\\)\|/)
      .slice(1, -1)
      .map((cell) => cell.trim().replaceAll('\\|', '|')),
  );
}

test('the samples form a project with nothing to report', () => {
  const files = codeBlocks('docs/spec-language.md').map(({ title, code }) => ({ path: title, text: code }));
  const { system, diagnostics } = analyse(files);
  expect(diagnostics.map(({ message }) => message)).toEqual([]);
  expect(system.capabilities.map(({ name }) => name)).toEqual([
    'fines',
    'loans',
    'members',
    'reminders',
    'reports',
    'shelf',
  ]);
});

test('every form in the table of shapes is accepted', () => {
  const forms = rowsUnder('| Form | Meaning |').flatMap(([cell]) =>
    cell.match(/`[^`]+`/g).map((form) => form.slice(1, -1)),
  );
  expect(forms.length).toBeGreaterThan(20);
  expect(messagesOf(`shapes:\n  Address: {}\n${forms.map((form, at) => `  S${at}: ${form}\n`).join('')}`)).toEqual([]);
});

test('the stated limits are the enforced ones', () => {
  const { fileBytes, nesting, aliasedValues, shapeRenames, optionalEqualities, mistakes } = SPEC_LIMITS;
  const { patternLength, sqlLength, sqlDepth } = SPEC_LIMITS;
  const stated = rowsUnder('| What | Limit |').map(([, limit]) => Number(limit.replaceAll(',', '')));
  expect(stated).toEqual([
    fileBytes / 2 ** 20,
    nesting,
    aliasedValues,
    shapeRenames,
    optionalEqualities,
    patternLength,
    LARGEST_PATTERN,
    sqlLength,
    sqlDepth,
    mistakes,
  ]);
});
