// Examples, scenarios and simulation where the token names the tenant.
import { expect, test } from 'vitest';
import { simulate } from '../../generator/simulate/simulate.js';
import { loadSubject } from '../../generator/simulate/subject.js';
import { examplesOf } from '../../runtime/testing/index.js';
import { tempProject } from '../support/project.js';
import { play } from './support.js';

function projectWith(shapes: string, input = '{}') {
  return tempProject({
    'specs/common.shapes.yaml': shapes,
    'specs/notes.yaml': `capability: notes
owns: { notes: { record: { tenant: string | null } } }
sends: { Mail: }
tasks: { Mail: { input: {}, sends: [] } }
commands:
  Add:
    access: user
    input: ${input}
    allow: [ATLAS009]
    examples: [{ name: adds, expect: { sends: [Mail] } }]
`,
    'specs/notes.decide.ts': `export default { commands: { Add: ({ input, meta }, d) =>
  d.accept({ write: [d.write('notes', 'n', { tenant: meta.tenant })], send: [d.send('Mail', {}, { tenant: input.into })] }),
} };`,
    'specs/notes.tasks.ts': 'export default { Mail: (_, t) => t.done() };',
  });
}

const BY_ORG = 'actor: { org: string }\ntenancy: { actor: org }';
const ada = { id: 'ada', roles: [] };

test("an example runs in its actor's tenant, and a tenant's handler cannot send into another", async () => {
  const { registry } = await loadSubject(projectWith(BY_ORG, '{ into?: string }').root);
  const check = examplesOf(registry.capabilities[0], { spec: 'notes.yaml', ...registry }).command('Add');
  const within = (tenant: string) => ({ records: { 'notes/n': { tenant } } });
  check('by default', { actor: ada, expect: within('default') });
  check('by actor', { actor: { ...ada, org: 'acme' }, expect: within('acme') });
  check('by meta', { actor: ada, meta: { tenant: 'acme' }, expect: within('acme') });
  check('outsider', { actor: { ...ada, org: 'acme' }, meta: { tenant: 'globex' }, expect: { rejects: 'forbidden' } });
  expect(() => check('leaks', { input: { into: 'globex' }, expect: { sends: ['Mail'] } })).toThrow(
    'stays in its tenant',
  );
});

test("a scenario goes by its actors' tenants, and answers each tenant's task apart", async () => {
  const project = projectWith(BY_ORG);
  const steps = [
    'dispatch: Add, actor: { id: ada, roles: [], org: acme }',
    'record: notes/n, expect: { tenant: acme }, save: note',
    'dispatch: Add, tenant: globex, actor: { id: ada, roles: [], org: acme }, expect: { rejects: forbidden }',
    'dispatch: Add, tenant: globex, actor: { id: bob, roles: [] }',
    'task: Mail, tenant: globex',
    'record: notes/n, tenant: { $saved: note.tenant }, expect: { tenant: acme }',
  ];
  await play(project, steps);
  await expect(play(project, [...steps, 'task: Mail, tenant: globex'])).rejects.toThrow(
    'pending for globex; pending are: Mail {} for acme',
  );
});

test.each([
  'actor: { org: uuid }\ntenancy: { actor: org }',
  'actor: { org: enum(north | south) }\ntenancy: { actor: org }',
  'tenancy: { actor: id }',
])('with %j, a scenario needs no tenant, and simulation uses two', async (shapes) => {
  const project = projectWith(shapes);
  await play(project, ['dispatch: Add, actor: { id: ada, roles: [] }', 'record: notes/n']);
  const seen = new Set();
  const subject = await loadSubject(project.root);
  const invariants = [{ name: 'notes', file: '', holds: ({ tenant }) => !!seen.add(tenant) }];
  expect((await simulate({ ...subject, invariants }, { seed: 1, runs: 10 })).found).toBeUndefined();
  expect([...seen].filter(Boolean)).toHaveLength(2);
});
