import { describe, expect, onTestFinished, test } from 'vitest';
import { DEFAULT_RUNS } from '../../../generator/cli/commands/specs.js';
import { simulate } from '../../../generator/simulate/simulate.js';
import { loadSubject } from '../../../generator/simulate/subject.js';
import { examplesOf } from '../../../runtime/testing/index.js';
import { CHECKOUT } from '../../support/project.js';
import { PLANTED, shopWith } from './planted.js';
import { pasted } from './support.js';

function runExamples({ system, registry }) {
  for (const [at, { file, commands, reactions, queries, views }] of system.capabilities.entries()) {
    const examples = examplesOf(registry.capabilities[at], { spec: file.path });
    const checks = [
      ...commands.map((handler) => [handler, examples.command(handler.name)]),
      ...reactions.map((handler) => [handler, examples.reaction(handler.name)]),
      ...queries.map((handler) => [handler, examples.query(handler.name)]),
      ...views.flatMap((view) => view.on.map((handler) => [handler, examples.projection(view.name, handler.name)])),
    ];
    for (const [handler, check] of checks) for (const { name, data } of handler.examples) check(name, data);
  }
}

test('a brief simulation of the shop finds nothing, and gets every handler to accept', async () => {
  const { found, probed, coverage } = await simulate(await loadSubject(CHECKOUT), { seed: 1, runs: 600 });
  expect(found?.trace).toBeUndefined();
  expect(found ?? probed).toBeUndefined();
  expect(coverage.handlers.filter(({ accepted }) => !accepted)).toEqual([]);
  expect(coverage.skipped).toEqual([expect.stringContaining('SalesReport')]);
  expect(coverage.checks).toBeGreaterThan(600);
});

describe('a bug that passes all the examples is found, shrunk, and fails alike when pasted', () => {
  test.each(PLANTED)('$name', async (bug) => {
    const project = shopWith(bug);
    onTestFinished(project.remove);
    const subject = await loadSubject(project.root);
    runExamples(subject);

    const { found } = await simulate(subject, { seed: 1, runs: DEFAULT_RUNS });
    const { steps } = found.scenario;
    expect(steps.length).toBeLessThanOrEqual(10);
    await expect(pasted(project, subject, found)).rejects.toThrow(found.finding.headline);

    // Either a consumer is held, or something comes between a task's start and its end.
    const overtakesTask = steps.some((step, at) => step.task === 'ChargeCard' && steps[at - 1].dispatch !== 'PayOrder');
    if (bug.needsBadLuck) expect(overtakesTask || steps.some((step) => step.hold)).toBe(true);
  });
});
