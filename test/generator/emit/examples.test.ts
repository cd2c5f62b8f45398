import { afterAll, describe, expect, test } from 'vitest';
import { emitExampleTests } from '../../../generator/emit/examples.js';
import { createProject } from '../../support/project.js';
import { systemOf } from '../../support/specs.js';

const AWKWARD = '*/ \'a\' "b" `c` ${d} {{e}} <b>& %s \\ \n \u2028';
const SPEC = `
capability: notes
commands:
  Echo:
    access: user
    input: { text: string, extra?: json }
    output: { text: string, tenant?: string, extra?: json }
    examples:
      - name: ${JSON.stringify(AWKWARD)}
        actor: { id: a, roles: [], tenant: t1 }
        input: &awkward { text: ${JSON.stringify(AWKWARD)}, extra: { __proto__: 1 } }
        expect: { result: { <<: *awkward, tenant: t1 } }
`;
const FILES = { 'specs/my notes.yaml': SPEC, 'specs/common.shapes.yaml': 'actor: { tenant: string }' };

const emitted = (files) => emitExampleTests(systemOf(files).capabilities[0], '.js');

test('comments change nothing', () => {
  const commented = SPEC.replace('commands:', '# a comment\n\ncommands: # another');
  expect(emitted({ ...FILES, 'specs/my notes.yaml': commented })).toEqual(emitted(FILES));
});

test("it imports no registry but its capability's own", () => {
  const [[path, text]] = emitted(FILES);
  expect(path).toBe('notes/examples.test.ts');
  expect(text.match(/(?<=^import .* from ).*/gm)).toEqual(["'atlas-spec/testing';", "'vitest';", "'./registry.js';"]);
});

test('a capability without examples still has a test, as vitest demands', () => {
  const [[, text]] = emitted({ 'specs/empty.yaml': 'capability: empty\nemits: { Rang: {} }' });
  expect(text).toContain("test.todo('add examples to specs/empty.yaml');");
});

describe('the generated file, with awkward text and an actor of its own', async () => {
  const project = createProject({
    ...FILES,
    'specs/my notes.decide.ts': `export default {
      commands: { Echo: ({ input, actor }, d) => d.accept({ result: { ...input, tenant: actor.tenant } }) },
    };`,
  });
  afterAll(project.remove);
  await project.atlas('generate');
  await import(project.path('generated/notes/examples.test.ts'));

  test('keeps the name of the example', ({ task }) => {
    expect(task.suite.tasks[0].tasks.map(({ name }) => name)).toEqual([AWKWARD]);
  });
});
