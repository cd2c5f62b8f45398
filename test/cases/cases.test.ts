// Each folder here is a project: `specs/`, and in `expected.txt` what `atlas check` prints for it.
// To add a case, add its specs, run `npx vitest run test/cases -u`, and read what that writes.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { catalogue } from '../../generator/diagnostics/catalogue.js';
import { renderText } from '../../generator/diagnostics/render/text.js';
import { findSpecFiles, Sources } from '../../generator/files/sources.js';
import { Project } from '../../generator/project/project.js';
import { compileSources, SqlCheck } from '../../generator/project/specs.js';
import { cached } from '../../runtime/support/objects.js';

const names = readdirSync(import.meta.dirname).filter((name) => existsSync(join(import.meta.dirname, name, 'specs')));

const sql = new SqlCheck();
afterAll(() => sql.close());

/** A case with no TypeScript is about its YAML alone, so its missing modules do not count. */
async function check(name) {
  const root = join(import.meta.dirname, name);
  const hasModules = findSpecFiles(root, /\.ts$/).length > 0;
  const checking = hasModules ? new Project(root).check() : sql.of(compileSources(new Sources(root)));
  return (await checking).diagnostics;
}

const checks = new Map();
const diagnosticsOf = (name) => cached(checks, name, () => check(name));

for (const name of names) {
  test(name, async () => {
    await expect(`${renderText(await diagnosticsOf(name))}\n`).toMatchFileSnapshot(`${name}/expected.txt`);
  });
}

test('every rule in the catalogue has a case, and the cases show no other', async () => {
  const shown = new Set((await Promise.all(names.map(diagnosticsOf))).flat().map(({ code }) => code));
  expect([...shown].sort()).toEqual(catalogue.map(({ code }) => code));
});
