import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { emitSpecSchema } from '../../../generator/editor/spec-schema.js';
import { findSpecFiles } from '../../../generator/files/sources.js';
import { isGenerated } from '../../../generator/print/marker.js';
import { codeBlocks } from '../../support/docs.js';
import { CHECKOUT } from '../../support/project.js';
import { EVERYTHING } from '../check/modules/support.js';

const [[, text]] = emitSpecSchema();
const validate = new Ajv({ strictTypes: false, strictRequired: false }).compile(JSON.parse(text));

function errorsIn(yaml: string) {
  return validate(parse(yaml, { merge: true, maxAliasCount: -1 })) ? [] : validate.errors;
}

test.each([...findSpecFiles(CHECKOUT, /\.ya?ml$/), 'generator/init/templates/todos.yaml.txt'])('accepts %s', (path) => {
  expect(errorsIn(readFileSync(join(CHECKOUT, path), 'utf8'))).toEqual([]);
});

test('accepts the spec files in the docs', () => {
  const pages = readdirSync(join(CHECKOUT, 'docs')).filter((name) => name.endsWith('.md'));
  const blocks = pages.flatMap((page) => codeBlocks(`docs/${page}`));
  const specs = blocks.filter(
    ({ title, code }) => /^specs\/.*\.yaml$/.test(title ?? '') && /^(capability|scenarios):/m.test(code),
  );
  expect(specs).not.toEqual([]);
  expect(specs.flatMap(({ code }) => errorsIn(code))).toEqual([]);
});

test.each([
  ['commands:', 'comands:'],
  ['capability: loans', ''],
  ['access: user', 'access: users'],
  ['    access: user\n', ''],
  ['days: int', 'days: integer'],
  ['days: int', 'days: { $tpye: int }'],
  ['from: loans', 'form: loans'],
  ['key: input.loanId', 'key: inptu.loanId'],
  ['emits: [Lent]', 'emit: [Lent]'],
  ['rejects: [too-long]', 'rejects: [TooLong]'],
])('refuses %j typed as %j', (right, wrong) => {
  expect(errorsIn(EVERYTHING)).toEqual([]);
  expect(errorsIn(EVERYTHING.replace(right, wrong))).not.toEqual([]);
});

test('refuses a typo in a step of a scenario', () => {
  const story = (step: string) => errorsIn(`scenarios: [{ name: a, steps: [${step}] }]`);
  expect(story('{ dispatch: Borrow, expect: { rejects: no-way } }')).toEqual([]);
  expect(story('{ dispach: Borrow }')).not.toEqual([]);
  expect(story('{ dispatch: Borrow, expect: { reject: no-way } }')).not.toEqual([]);
});

test.each([
  'queries: { Ask: { access: user } }',
  'views: { due: { row: { id: string }, key: id } }',
  'upgrades: { loans: [{ from: {}, intent: Why. }] }',
])('refuses %j, as `atlas check` does', (block) => {
  expect(errorsIn(`capability: a\n${block}`)).not.toEqual([]);
});

test('is one line, and is marked as generated', () => {
  expect(text.trimEnd()).not.toContain('\n');
  expect(isGenerated(text)).toBe(true);
});
