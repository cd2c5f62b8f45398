import { loadSpecs } from '../../generator/project/specs.js';
import { loadSubject } from '../../generator/simulate/subject.js';
import { runScenario } from '../../runtime/testing/scenarios/run.js';
import { codeBlocks } from '../support/docs.js';
import { createProject } from '../support/project.js';

const BLOCKS = codeBlocks('docs/tenants.md');

export const sample = (title: string) => BLOCKS.find((block) => block.title === title).code;

/** What `atlas init --tenants` writes, with the files of docs/tenants.md, generated. The caller removes it. */
export async function tenantsProject(edit: (project: ReturnType<typeof createProject>) => void = () => {}) {
  const project = createProject();
  await succeeds(project.atlas('init', '--tenants'));
  project.write(
    Object.fromEntries(
      BLOCKS.filter(({ title }) => title.startsWith('specs/')).map(({ title, code }) => [title, code]),
    ),
  );
  edit(project);
  await succeeds(project.atlas('generate'));
  return project;
}

export async function succeeds(running: Promise<{ code: number; stdout: string; output: string }>) {
  const { code, stdout, output } = await running;
  if (code !== 0) throw new Error(output);
  return stdout;
}

/** Checks and plays one scenario, given as its steps and any other keys. */
export async function play(project, steps: string[], more = '') {
  const file = 'specs/played.scenarios.yaml';
  project.write({
    [file]: `scenarios:\n  - { name: it, ${more} steps: [${steps.map((step) => `{ ${step} }`).join(', ')}] }`,
  });
  const { registry, invariants } = await loadSubject(project.root);
  const [scenario] = (await loadSpecs(project.root)).scenarios.find((suite) => suite.file === file).scenarios;
  return runScenario(registry, scenario, invariants);
}
