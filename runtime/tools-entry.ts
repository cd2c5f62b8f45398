// What the commands that run a project need of the runtime: serve, dev, simulate and the operator's commands.

export type { LogEntry, TraceEntry } from './api/runtime.js';
export { UnreadableStore } from './decide/failure.js';
export { createRuntime } from './engine/create-runtime.js';
export type { Handler } from './http/handler.js';
export { Refusal, Unauthenticated } from './http/problem.js';
export { ACTOR_FORMS, namedActor, roundedNamedActor } from './operator/call.js';
export * as operator from './operator/index.js';
export { type Database, databaseOf, EMBEDDED_FOLDER, withDatabaseAdvice } from './server/database.js';
export { ANY_ORIGIN, bind, type Listener, LOOPBACK, listen, parseOrigins } from './server/listener.js';
export { JsonLog } from './server/log.js';
export { apiHandler, serve, withProbes } from './server/serve.js';
export type { Application } from './server/settings.js';
export { logStrayErrors } from './server/strays.js';
export { byBearer, tokenVerifier, type VerifyToken } from './server/tokens.js';
export type { PendingTask } from './stores/own-tables.js';
export type { Message } from './stores/store.js';
export { BadJson } from './support/json.js';
export { instantOf } from './testing/examples/example.js';
export { Finding, handlerLabel } from './testing/scenarios/finding.js';
export { type Invariant, loadInvariants } from './testing/scenarios/invariants.js';
export type { HandledMessage } from './testing/scenarios/journal.js';
export { playScenario } from './testing/scenarios/run.js';
export { callOf, playDelivery, repeatTask, taskOf } from './testing/scenarios/steps.js';
export { type TaskGiven, World } from './testing/scenarios/world.js';
