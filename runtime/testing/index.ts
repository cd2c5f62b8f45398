export * from './examples/index.js';
export { type Expect, ExpectationError } from './expect/expectation.js';
export { type ScenarioFile, scenariosOf } from './scenarios/run.js';
export type { Scenario, Step } from './scenarios/scenario.js';
