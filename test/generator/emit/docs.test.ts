import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { codeBlocks } from '../../support/docs.js';
import { generatedCode, STRICTEST, userProject } from './user-project.js';

const PAGE = 'docs/generated-code.md';

test('the samples compile, but for the wrong one, which gives the errors that the page explains', async () => {
  const files = Object.fromEntries(codeBlocks(PAGE).map(({ title, code }) => [title, code]));
  const project = await userProject({ ...files, ...generatedCode(files) });
  onTestFinished(project.remove);
  const errors = await project.tsc('typescript', { ...STRICTEST, noEmit: true });
  expect(errors.match(/^\S+(?=,\d+\))/gm)).toEqual(['specs/notes/wrong.ts(4', 'specs/notes/wrong.ts(5']);
  const page = readFileSync(new URL(`../../../${PAGE}`, import.meta.url), 'utf8');
  for (const words of ['OrDeclareItIn<"an example or rejects:">', 'FieldNotInTheSpec', 'GivenFields<NoteDraft>']) {
    expect(errors).toContain(words);
    expect(page).toContain(words);
  }
});
