// The project of `atlas init --tenants` and docs/tenants.md, under each of the checks that its user runs.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { simulate } from '../../generator/simulate/simulate.js';
import { loadSubject } from '../../generator/simulate/subject.js';
import { COMPILERS, node, STRICTEST, userProject } from '../generator/emit/user-project.js';
import { pasted } from '../generator/simulate/support.js';
import { CHECKOUT } from '../support/project.js';
import { play, sample, tenantsProject } from './support.js';

let project;
beforeAll(async () => {
  project = await tenantsProject();
});
afterAll(() => project.remove());

async function edited(path: string, from: string, to: string) {
  const other = await tenantsProject(({ read, write }) => {
    expect(read(path)).toContain(from);
    write({ [path]: read(path).replace(from, to) });
  });
  onTestFinished(other.remove);
  return other;
}

test('has no finding, and its contracts read back unchanged', async () => {
  expect(project.read('specs/common.shapes.yaml')).toContain(sample('tenancy'));
  expect((await project.atlas('check')).output).toBe('No mistakes in 4 capabilities.\n');
  expect(project.read('generated/platform/contract.yaml')).toMatch(
    /^scope: global\n(.*\n)*tenancy: { members: staff }/m,
  );
  expect(await project.atlas('diff', '--against', 'generated')).toMatchObject({
    code: 0,
    output: expect.stringMatching(/: none/),
  });
});

test('passes its examples and scenarios, and runs its demo', async () => {
  const config = { ssr: { resolve: { conditions: ['atlas-source'] } } };
  project.write({ 'vitest.config.js': `export default ${JSON.stringify(config)};` });
  const [cwd, env] = [project.root, { NO_COLOR: '1' }];
  const report = await node({ cwd, env }, join(CHECKOUT, 'node_modules/vitest/vitest.mjs'), 'run', '--maxWorkers=1');
  expect(report).toMatch(/Test Files +6 passed \(6\)/);
  const demo = await node({ cwd }, '--conditions=atlas-source', '--import', 'tsx', 'specs/demo.ts');
  expect(demo).toMatch(/bob is refused: forbidden.*\nAddTodo was accepted/);
});

test('compiles, and only a global handler names a tenant, which it must', async () => {
  const paths = project.list().filter((path) => path.endsWith('.ts') && !path.endsWith('.test.ts'));
  const typed = await userProject(Object.fromEntries(paths.map((path) => [path, project.read(path)])));
  onTestFinished(typed.remove);
  typed.write({
    'sends.ts': `import type * as atlas from 'atlas-spec/runtime';
import type { AnnounceDecider, Effects } from './generated/platform/types.js';
declare const d: AnnounceDecider;
declare const timed: atlas.Decider<Effects, { schedules: 'ShowNotice' }>;
declare const t: atlas.TaskTools<Effects, 'ShowNotice'>;
declare const inTenant: atlas.Decider<Omit<Effects, 'intoTenant'>, { sends: 'ShowNotice' }>;
const [notice, into] = [{ text: 'a' }, { tenant: 'acme' }];
timed.schedule('ShowNotice', notice, '', into);
t.send('ShowNotice', notice, into);
inTenant.send('ShowNotice', notice);
// @ts-expect-error
d.send('ShowNotice', notice);
// @ts-expect-error
timed.schedule('ShowNotice', notice, '');
// @ts-expect-error
t.send('ShowNotice', notice);
// @ts-expect-error
inTenant.send('ShowNotice', notice, into);
`,
  });
  for (const compiler of Object.values(COMPILERS))
    expect(await typed.tsc(compiler, { ...STRICTEST, noEmit: true })).toBe('');
});

test('simulation gets into two tenants, reaches every handler and finds nothing', async () => {
  const { code, output } = await project.atlas('simulate', '--seed', '1', '--runs', '200');
  expect(output).toContain('Coverage: 9 of 9 handlers');
  expect(code).toBe(0);
});

test('simulation finds a tenant that has lost its last admin, and the story can be pasted', async () => {
  const broken = await edited('specs/team.decide.ts', 'memberId === actor.id', "memberId === ''");
  const subject = await loadSubject(broken.root);
  const { found } = await simulate(subject, { seed: 1, runs: 300 });
  expect(found.scenario.steps).toMatchObject([{ dispatch: 'Found' }, { dispatch: 'Dismiss' }]);
  await expect(pasted(broken, subject, found)).rejects.toThrow(
    /has an admin" is broken.*checked for the tenant (acme|globex)/,
  );
});

test('simulation finds a global record that two tenants share by mistake', async () => {
  const broken = await tenantsProject(({ write }) =>
    write({
      'specs/tally.yaml': `capability: tally
scope: global
owns: { done: { record: { tenant: string | null } } }
reactions: { TodoCompleted: { needs: { todoId: string } } }`,
      'specs/tally.decide.ts': `export default { reactions: {
  TodoCompleted: ({ fact, meta }, d) => d.accept({ write: [d.write('done', fact.todoId, { tenant: meta.tenant })] }),
} };`,
      'specs/tally.invariants.ts': `export default {
  tallied: ({ all, get, tenant }) => all('todos').every(({ key, value }) => !value.done || get('done', key).tenant === tenant),
};`,
    }),
  );
  onTestFinished(broken.remove);
  const subject = await loadSubject(broken.root);
  const { found } = await simulate(subject, { seed: 1, runs: 500 });
  expect(found.scenario.steps).toHaveLength(6);
  expect(new Set(found.scenario.steps.map((step) => 'tenant' in step && step.tenant)).size).toBe(2);
  await expect(pasted(broken, subject, found)).rejects.toThrow('"tallied" is broken');
});

const as = (id: string, roles = '') => `actor: { id: ${id}, roles: [${roles}] }`;
const add = (id: string, more = '') => `dispatch: AddTodo, ${as(id)}, input: { todoId: ${id}, title: a }, ${more}`;
const REFUSED = 'expect: { rejects: forbidden }';

test('in a scenario, whoever was taken for a member stays one, and later comers need a record', () =>
  play(project, [
    `dispatch: Invite, ${as('ada')}, input: { role: member }, ${REFUSED}`,
    add('cy'),
    `dispatch: Found, ${as('bob')}, input: { name: Acme }`,
    `dispatch: CompleteTodo, ${as('cy')}, input: { todoId: cy }`,
    add('dan', REFUSED),
    add('cy', `tenant: other, ${REFUSED}`),
    `dispatch: Invite, ${as('bob')}, input: { role: member }, save: invited`,
    `dispatch: Accept, ${as('cy')}, input: { $saved: invited }`,
    `dispatch: Invite, ${as('cy', 'admin')}, input: { role: member }, ${REFUSED}`,
    `dispatch: Dismiss, ${as('bob')}, input: { memberId: cy }`,
    add('cy', REFUSED),
  ]));

test('a record step does not look in a tenant that no step has used, unless it names it', async () => {
  const absent = 'record: todos/ada, expect: null';
  await expect(play(project, [add('ada', 'tenant: acme'), absent])).rejects.toThrow(/names no tenant.* are: .?acme/);
  await play(project, [absent, add('ada', 'tenant: acme'), `${absent}, tenant: default`]);
});

test('a scenario that is surprised by membership is told why', async () => {
  await expect(play(project, [add('ada', REFUSED)])).rejects.toThrow('ada was taken for a member of default');
  await expect(
    play(project, [`dispatch: Found, ${as('bob')}, input: { name: A }`, add('ada')], 'tenant: acme,'),
  ).rejects.toThrow('the record staff/ada in acme decides');
});
