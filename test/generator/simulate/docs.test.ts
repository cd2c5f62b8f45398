import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { DEFAULT_RUNS } from '../../../generator/cli/commands/specs.js';
import { codeBlocks } from '../../support/docs.js';
import { CHECKOUT, createProject, runAtlas, startAtlas } from '../../support/project.js';

const blocks = codeBlocks('docs/simulation.md');
const files = Object.fromEntries(
  blocks.filter(({ title }) => title?.startsWith('specs/')).map(({ title, code }) => [title, code]),
);
const printed = blocks.find(({ title }) => title === 'atlas simulate --seed 1').code;

const project = createProject(files);
afterAll(project.remove);

test('the page shows what its system makes simulate print, with nothing generated', async () => {
  expect(await project.atlas('simulate', '--seed', '1')).toMatchObject({ code: 1, stdout: printed, stderr: '' });
  expect(readFileSync(join(CHECKOUT, 'docs/simulation.md'), 'utf8')).toContain(`${DEFAULT_RUNS} by default`);
});

test('under vitest the examples and the scenario pass, and the pasted one fails in the same way', async () => {
  project.write({
    'specs/found/pasted.scenarios.yaml': /^scenarios:\n(?: .*\n)+/m.exec(printed)[0],
    'specs/empty.scenarios.yaml': 'scenarios:\n',
    'vitest.config.js': "export default { ssr: { resolve: { conditions: ['atlas-source'] } } };\n",
  });
  expect(await project.atlas('generate')).toMatchObject({ code: 0, stderr: '' });
  const vitest = [
    join(CHECKOUT, 'node_modules/vitest/vitest.mjs'),
    'run',
    '--reporter=json',
    '--maxWorkers=1',
    '--no-isolate',
  ];
  const report = JSON.parse(spawnSync(process.execPath, vitest, { cwd: project.root, encoding: 'utf8' }).stdout);
  const results = report.testResults.flatMap((file) => file.assertionResults);
  expect(report).toMatchObject({ numPassedTests: 7, numFailedTests: 1, numTodoTests: 1 });
  const [message] = results.flatMap((result) => result.failureMessages);
  expect(message).toContain('specs/found/pasted.scenarios.yaml: the scenario "seed 1 found');
  expect(message).toContain(/^found: (.*)/.exec(printed)[1]);
  expect(message).toContain('seats on SeatPaid: ignored (not-held)');
});

test('a new seed is printed, and gives the same bytes again', async () => {
  const first = await project.atlas('simulate', '--runs', '3');
  const [, seed] = /of seed (\d+)/.exec(first.stdout);
  expect(await project.atlas('simulate', '--runs', '3', '--seed', seed)).toEqual(first);
});

test('a terminal shows progress, and an interruption still reports', async () => {
  const { 'specs/seats.invariants.ts': _, ...sound } = files;
  const unruled = createProject(sound);
  const running = startAtlas(['simulate', '--seed', '1', '--runs', '100000000'], { cwd: unruled.root, tty: true });
  await running.until(/seed 1 \[-+\] run 1 of 100000000/);
  const { code, stdout, stderr } = await running.stop().finally(unruled.remove);
  expect(code).toBe(130);
  expect(stderr).toContain('Interrupted');
  expect(stdout).toMatch(/no invariants.*\n.*Coverage/);
});

test('a dumb terminal shows no progress', async () => {
  const options = { cwd: project.root, tty: true, env: { TERM: 'dumb' } };
  const { stdout, stderr } = await runAtlas(['simulate', '--seed', '1', '--runs', '3'], options);
  expect(stdout).toContain('Coverage');
  expect(stderr).toBe('');
});

test('bad options are misuse', async () => {
  for (const option of [
    ['--runs', '0'],
    ['--seed', 'abc'],
  ])
    expect((await runAtlas(['simulate', ...option], { cwd: project.root })).code).toBe(2);
});
