import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DIFF_RULES } from '../../../generator/diff/diff.js';
import { importUserModule } from '../../../generator/project/user-code.js';
import { codeBlocks } from '../../support/docs.js';
import { tempProject } from '../../support/project.js';
import { repository } from './repository.js';

const PAGE = 'docs/changing-contracts.md';
const blocks = codeBlocks(PAGE);
const titled = (title: string) => blocks.find((block) => block.title === title).code;
const SPEC = titled('specs/loans.yaml');

const recipes = blocks.flatMap(({ lang, code }, at) =>
  lang === 'diff' ? [{ patch: code, report: blocks.slice(at).find(({ title }) => title === 'atlas diff').code }] : [],
);

function patched(patch: string) {
  const side = (dropped: RegExp) => patch.replace(dropped, '').replace(/^./gm, '');
  expect(SPEC).toContain(side(/^\+.*\n/gm));
  return { 'specs/loans.yaml': SPEC.replace(side(/^\+.*\n/gm), side(/^-.*\n/gm)) };
}

test.each(recipes)('a recipe reports $report', async ({ patch, report }) => {
  const project = tempProject({ 'specs/loans.yaml': SPEC });
  await project.atlas('generate');
  project.write(patched(patch));
  const { code, output } = await project.atlas('diff', '--against', 'generated');
  expect(output.match(/^\w+ {2,}.*\n/gm)?.join('') ?? output).toBe(report);
  expect(code).toBe(report.includes('breaking') ? 1 : 0);
});

test('the upgrade does what its example says', async () => {
  const project = tempProject({ 'specs/loans.decide.ts': titled('specs/loans.decide.ts') });
  const { upgrades } = await importUserModule(project.root, 'specs/loans.decide.ts');
  expect(upgrades.loans[0]({ copyId: 'c1', returned: false })).toEqual({ copyId: 'c1', status: 'open' });
});

test('the CI step fails on a break until it is accepted', async () => {
  const project = await repository({ 'specs/loans.yaml': SPEC });
  await project.commit();
  project.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
  project.write(patched(recipes.find(({ report }) => report.includes('access')).patch));
  await project.commit();
  const [, step] = /npx atlas (diff .*) >>/.exec(titled('.github/workflows/contracts.yml'));
  const run = () => project.atlas(...step.replace('$GITHUB_BASE_REF', 'main').replaceAll('"', '').split(' '));
  expect(await run()).toMatchObject({ code: 1 });
  project.write({ 'accepted-breaks.txt': titled('accepted-breaks.txt') });
  expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining('accepted on purpose') });
});

test('the table lists every rule', () => {
  const rows = DIFF_RULES.map(({ id, severity, purpose }) => `| \`${id}\` | ${severity} | ${purpose} |`);
  const page = readFileSync(new URL(`../../../${PAGE}`, import.meta.url), 'utf8');
  expect(page.match(/^\| `[a-z-]+` \|.*/gm)).toEqual(rows);
});
