// Simulation of systems other than the shop.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { simulate } from '../../../generator/simulate/simulate.js';
import { loadSubject } from '../../../generator/simulate/subject.js';
import { tempProject } from '../../support/project.js';
import { pasted } from './support.js';

function copyOf(folder, ...patches) {
  const project = tempProject();
  cpSync(join(import.meta.dirname, folder, 'specs'), project.path('specs'), { recursive: true });
  for (const [file, from, to] of patches) {
    expect(project.read(`specs/${file}`)).toContain(from);
    project.write({ [`specs/${file}`]: project.read(`specs/${file}`).replace(from, to) });
  }
  return project;
}

/** Finds the bug, and holds the printed scenario to the same failure. */
async function find(project) {
  const subject = await loadSubject(project.root);
  const { found } = await simulate(subject, { seed: 1, runs: 300 });
  await expect(pasted(project, subject, found)).rejects.toThrow(found.finding.headline);
  return { headline: found.finding.headline, steps: found.scenario.steps };
}

const actions = (steps) => steps.map((step) => step.dispatch ?? step.query ?? step.task ?? Object.keys(step)[0]);

test('a sound system with timers that recur, a webhook and a task raises no alarm, and coverage names what is dead', async () => {
  const { code, stdout } = await copyOf('rentals').atlas('simulate', '--seed', '1', '--runs', '40');
  expect(stdout).toMatch(/^Nothing found in 40 runs of seed 1/);
  expect(stdout).toMatch(
    /\nCoverage: 10 of 10 handlers, 4 of 5 rejection codes.\n {2}Rejections never seen:\n {4}Close: never-used\n$/,
  );
  expect(code).toBe(0);
});

test('the lending library raises no alarm, and is covered', async () => {
  const { found, coverage } = await simulate(await loadSubject(copyOf('../emit/library').root), { seed: 1, runs: 100 });
  expect(found?.trace).toBeUndefined();
  expect(coverage.handlers.filter(({ accepted }) => !accepted).map(({ label }) => label)).toEqual([]);
});

describe('it finds', () => {
  test('a query that throws, and says where', async () => {
    const project = copyOf('rentals', ['rentals.decide.ts', '(rental ? d.answer', '(rental !== undefined ? d.answer']);
    const { headline, steps } = await find(project);
    expect([headline, actions(steps)]).toEqual(['Days threw, or gave no decision', ['Days']]);
    expect((await project.atlas('simulate', '--seed', '1')).stdout).toMatch(
      /It was thrown at specs\/rentals.decide.ts:\d+\./,
    );
  });

  test('invalid effects behind a webhook, naming a drawn id by the result that gave it', async () => {
    const { headline, steps } = await find(
      copyOf('rentals', ['rentals.decide.ts', "status: 'closed'", "status: 'shut'"]),
    );
    expect([headline, actions(steps)]).toEqual(['Close has invalid effects', ['Open', 'BankPaid', 'Close']]);
    expect(steps[1]).toEqual({ dispatch: 'BankPaid', input: { rentalId: { $saved: `${steps[0].save}.rentalId` } } });
    expect(steps[2].actor.roles).toEqual(['clerk']);
  });

  test('a bug behind an id that only a fact tells', async () => {
    const { steps } = await find(copyOf('rentals', ['invoices.decide.ts', "status: 'disputed'", "status: 'new'"]));
    expect(actions(steps)).toEqual(['Open', 'BankPaid', 'Close', 'File', 'Dispute']);
  });

  test('a dead letter at the edge of a range', async () => {
    const patch = [
      'invoices.yaml',
      'record: { rentalId: uuid, days: int,',
      'record: { rentalId: uuid, days: int(..29),',
    ];
    const { headline, steps } = await find(copyOf('rentals', patch));
    expect(headline).toBe('invoices on Closed has invalid effects, and left a dead letter');
    expect(steps[0].input).toEqual({ plate: expect.any(String), days: 30, from: expect.any(String) });
  });

  test('a timer that recurs with no time passing', async () => {
    const { headline, steps } = await find(copyOf('rentals', ['rentals.decide.ts', '1 * HOUR', '0 * HOUR']));
    expect([headline, actions(steps)]).toEqual(['the system never settles', ['Open', 'advance']]);
  });

  test('a task that leads to itself for ever', async () => {
    const { headline, steps } = await find(
      copyOf(
        'rentals',
        ['invoices.yaml', 'expect: { emits: [] }', 'expect: { sends: [File] }'],
        ['invoices.decide.ts', "status: 'filed' })]", "status: 'filed' })], send: [d.send('File', { invoiceId })]"],
      ),
    );
    expect([headline, actions(steps)]).toEqual(['the system never settles', ['Open', 'BankPaid', 'Close', 'File']]);
    expect(steps[3].repeat).toBe(true);
  });

  test('an onFailure that leaves the work undone', async () => {
    const giveUp =
      '  GiveUp:\n    access: internal\n    input: { invoiceId: uuid }\n    allow: [ATLAS009]\n    examples:\n      - { name: ok, input: { invoiceId: *id }, expect: { emits: [] } }\nreactions:';
    const { steps } = await find(
      copyOf(
        'rentals',
        ['invoices.yaml', 'reactions:', giveUp],
        ['invoices.yaml', 'tasks:\n  File:', 'tasks:\n  File:\n    onFailure: GiveUp'],
        ['invoices.decide.ts', 'commands: {', 'commands: { GiveUp: (_, d) => d.accept({}),'],
      ),
    );
    expect(steps.at(-1)).toEqual({ task: 'File', fail: true });
  });
});

test('an invariants file with no default export is explained', async () => {
  const project = copyOf('rentals', ['rentals.invariants.ts', 'export default', 'export const rules =']);
  expect(await project.atlas('simulate')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('specs/rentals.invariants.ts must end in'),
  });
});
