// What a served project answers: its commands and queries, and the probes beside them.
import type { LogEntry, Runtime } from '../api/runtime.js';
import { createHandler, type Handler, type HandlerOptions, OUTCOME_FAILED } from '../http/handler.js';
import { Refusal } from '../http/problem.js';
import { pathOf } from '../http/route.js';

const NOT_READY = new Refusal('unavailable', 'the server is starting or stopping, or its database is away');

export const CONSUMERS_ONLY = new Refusal('unknown-route', 'this process runs consumers only');

/** For a runtime whose traces are shown, and so already tell why a request failed. */
export function apiHandler(options: HandlerOptions, log: (entry: LogEntry) => void): Handler {
  return createHandler({
    ...options,
    prefix: '',
    log(entry) {
      if (entry.message !== OUTCOME_FAILED) log(entry);
    },
  });
}

/** Probes are never shed: an overloaded process that is restarted only overloads the others. */
export function withProbes(rest: Handler, runtime: Runtime, isServing: () => boolean): Handler {
  return async (request) => {
    const path = request.method === 'GET' || request.method === 'HEAD' ? pathOf(request) : undefined;
    if (path === '/health' || path === '/healthz') return Response.json({ status: 'alive' });
    if (path !== '/ready' && path !== '/readyz') return rest(request);
    return isServing() && (await runtime.ready()) ? Response.json({ status: 'ready' }) : NOT_READY.response();
  };
}
