import { resolve } from 'node:path';
import type { Registry } from '../../spec/registry.js';
import { type Invariant, loadInvariants } from './invariants.js';
import { runScenario } from './run.js';
import type { Scenario } from './scenario.js';

export type { Scenario, Step } from './scenario.js';

export interface ScenarioFile {
  /** The scenarios' YAML, from the project's root. */
  readonly spec: string;
  /** The project's root, from the test's own file. */
  readonly root: string;
  /** The test's own `import`, since only that one goes through the test runner and so can load TypeScript. */
  readonly load: (path: string) => Promise<unknown>;
}

/** As much as is needed of vitest's `task`. */
interface Test {
  readonly name: string;
  readonly file: { readonly filepath: string };
}

/** For generated tests. The invariants are looked for here, so that generated/ depends on the YAML alone. */
export function scenariosOf(
  registry: Registry,
  { spec, root, load }: ScenarioFile,
): (test: Test, scenario: Omit<Scenario, 'file' | 'name'>) => Promise<void> {
  let invariants: Promise<Invariant[]> | undefined;
  return async ({ name, file }, scenario) => {
    const project = resolve(file.filepath, '..', root);
    invariants ??= loadInvariants(project, (path) => load(resolve(project, path)));
    await runScenario(registry, { file: spec, name, ...scenario }, await invariants);
  };
}
