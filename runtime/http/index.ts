export type { ServerCode } from './codes.js';
export { createHandler, type Handler, type HandlerOptions } from './handler.js';
export { type Problem, Unauthenticated } from './problem.js';
