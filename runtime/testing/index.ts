export * from './examples/index.js';
export type { Expect } from './expect/expectation.js';
export { ExpectationError } from './expect/failure.js';
export * from './scenarios/index.js';
