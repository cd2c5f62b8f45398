import type { LogEntry, Runtime } from '../api/runtime.js';
import { SYSTEM } from '../decide/admit.js';
import { REDACTED } from '../decide/secrets.js';
import { logToStandardError } from '../services/services.js';
import { LIMITS } from '../spec/limits.js';
import { endsWatch, isPassing, type Outcome, type Rejected, RUNTIME_CODES } from '../spec/outcome.js';
import type { Actor, Api, Capability } from '../spec/registry.js';
import { messageOf, oneLine } from '../support/text.js';
import { type BodyLimits, type Capacity, checkBodyHeaders, parseBody, readBody, Slot } from './body.js';
import { statusOf, TENANT_HEADER } from './codes.js';
import { EventStream, wantsEvents } from './events.js';
import { actorFields, roundedInput } from './numbers.js';
import { type Problem, problemResponse, Refusal, Unauthenticated } from './problem.js';
import { idempotencyKey, type Route, routeOf } from './route.js';

export interface HandlerOptions<A extends Api = Api> {
  readonly runtime: Runtime<A>;
  /** The caller, or null for an anonymous one. Throw `Unauthenticated` for bad credentials; anything else is a 500. */
  readonly authenticate: (request: Request) => NoInfer<A>['actor'] | null | Promise<NoInfer<A>['actor'] | null>;
  /** The one path that may come before `/commands` and `/queries`. Without it, any may. */
  readonly prefix?: string | undefined;
  readonly maxBodyBytes?: number | undefined;
  /** How long a body may take to arrive. */
  readonly bodyTimeoutMs?: number | undefined;
  /** Requests past this many at once are answered with 503. */
  readonly maxInFlight?: number | undefined;
  /** Requests are also answered with 503 while the bodies in flight would exceed this many bytes. */
  readonly maxInFlightBytes?: number | undefined;
  /** Ends the streams of live queries and refuses new ones, so that a server can close. Other requests are still answered. */
  readonly signal?: AbortSignal | undefined;
  /** Receives the cause of each 5xx, which the caller is not told. The default writes a line to standard error. */
  readonly log?: ((entry: LogEntry) => void) | undefined;
}

export type Handler = (request: Request) => Promise<Response>;

/** The message of the log entry for a failure that the runtime traces as well. */
export const OUTCOME_FAILED = 'a request failed';

const LARGEST_BODIES_IN_FLIGHT = 32;
const SHORTEST_CREDENTIAL = 8;
const AS_SYSTEM = new Refusal('forbidden', 'no request can act as the system');
const BUSY = new Refusal('unavailable', 'the server is busy, and nothing was changed; try again shortly');
const BAD_TOKEN = { 'www-authenticate': 'Bearer error="invalid_token"' };
const FAILED = 'the server could not complete the request';

function positive(name: string, value: number): number {
  if (Number.isInteger(value) && value > 0 && value < 2 ** 31) return value;
  throw new TypeError(`createHandler: \`${name}\` must be a positive whole number, below 2 ** 31.`);
}

function claimsSystem({ id, roles }: Actor): boolean {
  return id === SYSTEM.id || (Array.isArray(roles) && SYSTEM.roles.some((role) => roles.includes(role)));
}

function statusesByType(
  capabilities: readonly Capability[],
  kind: 'commands' | 'queries',
): Map<string, Capability['statuses']> {
  return new Map(capabilities.flatMap((owner) => owner[kind].map(({ name }) => [name, owner.statuses])));
}

/** What `authenticate` throws may well quote the token or cookie that it was given. */
function withoutCredentials(text: string, { headers }: Request): string {
  const words = `${headers.get('authorization')} ${headers.get('cookie')}`.split(/[\s;=]+/);
  const credentials = words.filter((word) => word.length >= SHORTEST_CREDENTIAL);
  return oneLine(credentials.reduce((rest, credential) => rest.replaceAll(credential, REDACTED), text));
}

/** A Fetch handler for `POST /commands/<Name>` and `POST /queries/<Name>`. */
export function createHandler<A extends Api>(options: HandlerOptions<A>): Handler {
  const { authenticate, signal, log = logToStandardError } = options;
  // Command names come from the network, so static types do not apply. The runtime checks each name and input.
  const runtime = options.runtime as Runtime;
  if (typeof runtime?.dispatch !== 'function') throw new TypeError('createHandler needs the `runtime`.');
  if (typeof authenticate !== 'function')
    throw new TypeError('createHandler needs `authenticate`. If every caller is anonymous, pass `() => null`.');
  const prefix = options.prefix?.replace(/^\/?/, '/').replace(/\/$/, '');
  const limits: BodyLimits = {
    maxBodyBytes: positive('maxBodyBytes', options.maxBodyBytes ?? LIMITS.payloadBytes),
    bodyTimeoutMs: positive('bodyTimeoutMs', options.bodyTimeoutMs ?? 10_000),
  };
  const inFlightBytes = options.maxInFlightBytes ?? LARGEST_BODIES_IN_FLIGHT * LIMITS.payloadBytes;
  const capacity: Capacity = {
    freeRequests: positive('maxInFlight', options.maxInFlight ?? 1024),
    // The largest allowed body must fit when no other request is in flight.
    freeBytes: Math.max(limits.maxBodyBytes, positive('maxInFlightBytes', inFlightBytes)),
  };
  // Watchers all connect again after a restart, and must not take the room of commands.
  const watchCapacity = { ...capacity };
  const commandStatuses = statusesByType(runtime.registry.capabilities, 'commands');
  const queryStatuses = statusesByType(runtime.registry.capabilities, 'queries');

  const extraFields = actorFields(runtime.registry.actor);
  const streams = new Set<EventStream>();
  signal?.addEventListener('abort', () => {
    for (const stream of streams) stream.end();
  });

  function problemOf({ isCommand, type }: Route, { code, params, reason }: Rejected): Problem {
    const status = statusOf(code, (isCommand ? commandStatuses : queryStatuses).get(type));
    if (code === 'tenant-required' && !('actorField' in params))
      return { status, code, params, detail: `${reason}, in the header ${TENANT_HEADER}` };
    if (status < 500 || !Object.hasOwn(RUNTIME_CODES, code)) return { status, code, params, detail: reason };
    // These come in floods, so the runtime logs their cause now and then.
    if (code === 'unavailable') return BUSY.problem;
    log({ level: 'error', message: OUTCOME_FAILED, details: { type, code, reason } });
    return { status, code, params: {}, detail: `${code}: ${FAILED}` };
  }

  function refusalOf(error: unknown, request: Request): Refusal {
    if (error instanceof Refusal) return error;
    if (error instanceof Unauthenticated) return new Refusal('unauthenticated', error.message);
    const reason = withoutCredentials(messageOf(error), request);
    log({ level: 'error', message: 'authenticating or reading a request threw', details: { reason } });
    return new Refusal('internal-error', FAILED);
  }

  /** A watch that is refused from the start gets the response that a query would. */
  async function watch(
    request: Request,
    route: Route,
    actor: Actor | null,
    outcomes: AsyncIterator<Outcome>,
  ): Promise<Response> {
    const { done, value: first } = await outcomes.next();
    if (done || signal?.aborted || (!first.ok && (endsWatch(first.code) || isPassing(first.code)))) {
      await outcomes.return?.();
      return done || first.ok ? BUSY.response() : problemResponse(problemOf(route, first));
    }
    return new EventStream(
      {
        request,
        actor,
        actorFields: extraFields,
        outcomes,
        async authenticate() {
          try {
            return (await authenticate(request)) ?? null;
          } catch (error) {
            return refusalOf(error, request);
          }
        },
        problemOf: (rejected) => problemOf(route, rejected),
      },
      streams,
    ).response(first);
  }

  async function respond(request: Request, tenant?: string): Promise<Response> {
    let slot: Slot | undefined;
    try {
      const route = routeOf(request, prefix);
      const length = checkBodyHeaders(request.headers, limits);
      const id = route.isCommand ? idempotencyKey(request.headers) : undefined;
      const isWatch = !route.isCommand && wantsEvents(request);
      slot = new Slot(isWatch ? watchCapacity : capacity);
      const actor = (await authenticate(request)) ?? null;
      if (actor && claimsSystem(actor)) throw AS_SYSTEM;
      const json = await readBody(request, length, slot, limits);
      const input = parseBody(json);
      const rounded = roundedInput(json, runtime.registry, route);
      if (rounded) throw rounded;
      if (isWatch) {
        // Not awaited, so that it gives up its slot: from here on the runtime's limit on watchers holds.
        return watch(
          request,
          route,
          actor,
          runtime.watch(route.type, input, { actor, tenant, signal: request.signal }),
        );
      }
      const outcome = await (route.isCommand
        ? runtime.dispatch(route.type, input, { actor, id, tenant, signal: request.signal })
        : runtime.query(route.type, input, { actor, tenant, signal: request.signal }));
      return outcome.ok ? Response.json(outcome) : problemResponse(problemOf(route, outcome));
    } catch (error) {
      return refusalOf(error, request).response(error instanceof Unauthenticated ? BAD_TOKEN : undefined);
    } finally {
      slot?.release();
    }
  }

  if (!runtime.registry.tenancy) return (request) => respond(request);
  return async (request) => {
    const response = await respond(request, request.headers.get(TENANT_HEADER) ?? undefined);
    response.headers.append('vary', TENANT_HEADER);
    return response;
  };
}
