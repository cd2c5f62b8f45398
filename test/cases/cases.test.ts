// Each folder here is a project: `specs/`, and in `expected.txt` what `atlas check` prints for it.
// To add a case, add its specs, run `npx vitest run test/cases -u`, and read what that writes.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { catalogue } from '../../generator/diagnostics/catalogue.js';
import { renderText } from '../../generator/diagnostics/render/text.js';
import { findSpecFiles, Sources } from '../../generator/files/sources.js';
import { Project } from '../../generator/project/project.js';
import { compileSources } from '../../generator/project/specs.js';

const names = readdirSync(import.meta.dirname).filter((name) => existsSync(join(import.meta.dirname, name, 'specs')));

/** A case with no TypeScript is about its YAML alone, so its missing modules do not count. */
function diagnosticsOf(name) {
  const root = join(import.meta.dirname, name);
  return findSpecFiles(root, /\.ts$/).length > 0
    ? new Project(root).check().diagnostics
    : compileSources(new Sources(root)).diagnostics;
}

for (const name of names) {
  test(name, async () => {
    await expect(`${renderText(diagnosticsOf(name))}\n`).toMatchFileSnapshot(`${name}/expected.txt`);
  });
}

test('every rule in the catalogue has a case, and the cases show no other', () => {
  const shown = new Set(names.flatMap(diagnosticsOf).map(({ code }) => code));
  expect([...shown].sort()).toEqual(catalogue.map(({ code }) => code));
});
