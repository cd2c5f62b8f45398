import { expect, test } from 'vitest';
import { Project } from '../../../../generator/project/project.js';
import { tempProject } from '../../../support/project.js';

const spec = (name) => `capability: ${name}\nqueries: { Count: { access: user, output: { n: int } } }`;
const HANDLERS = 'export default { queries: { Count: (_, d) => d.answer({ n: 1 }) } };';

test.each([
  ['renamed', 'specs/counter', 'tally'],
  ['renamed with its capability', 'specs/counter', 'counter'],
  ['moved', 'specs/sums/tally', 'tally'],
])('a spec that is %s without its module gets no stubs', async (_, stem, name) => {
  const project = tempProject({ [`${stem}.yaml`]: spec(name), 'specs/tally.decide.ts': HANDLERS });
  const { scaffolded, diagnostics } = await new Project(project.root).generate();
  expect(scaffolded).toEqual([]);
  expect(diagnostics).toMatchObject([{ code: 'ATLAS111', help: expect.stringContaining(`${stem}.decide.ts`) }]);
});

test('a module that is left behind is reported beside stubs too, but not once another loads it', async () => {
  const project = tempProject({ 'specs/counter.yaml': spec('tally') });
  await new Project(project.root).generate();
  project.write({ 'specs/tally.decide.ts': HANDLERS });
  expect((await new Project(project.root).check()).diagnostics).toMatchObject([
    { code: 'ATLAS111', severity: 'error' },
  ]);
  project.write({ 'specs/counter.decide.ts': "export { default } from './tally.decide.js';" });
  expect((await new Project(project.root).check()).diagnostics).toEqual([]);
});
