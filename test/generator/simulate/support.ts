import { loadSpecs } from '../../../generator/project/specs.js';
import { scenarioYaml } from '../../../generator/simulate/to-scenario.js';
import { runScenario } from '../../../runtime/testing/scenarios/run.js';

/** Saves what was printed as a file of the project, reads and checks it, and runs it. */
export async function pasted(project, { registry, invariants }, { scenario }) {
  const file = 'specs/pasted.scenarios.yaml';
  project.write({ [file]: scenarioYaml(scenario) });
  const suite = (await loadSpecs(project.root)).scenarios.find((each) => each.file === file);
  return runScenario(registry, suite.scenarios[0], invariants);
}
