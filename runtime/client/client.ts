// It runs in browsers too, so it imports nothing that needs Node.

import { type Accepted, LASTING_CODES } from '../spec/outcome.js';
import { backoffMs } from '../support/backoff.js';
import type { ClientOptions, HttpClient, Operations, QueryOptions, Refused } from './types.js';

interface Attempt {
  readonly outcome: Accepted | Refused;
  /** Set when it is worth trying again: the least time to wait. */
  readonly retryAfterMs?: number;
}

/** 502 and 504 are how a proxy reports the connection that it lost. */
const TRANSIENT_STATUSES = [502, 503, 504];

function refused(code: string, status: number | null, cause: string): Refused {
  return { ok: false, code, params: {}, reason: `${code}: ${cause}`, status };
}

function outcomeOf(status: number, text: string): Accepted | Refused {
  try {
    const { ok, id, result, code, params, detail } = JSON.parse(text);
    if (status === 200 && ok === true) return { ok, id, result };
    if (status >= 400 && typeof code === 'string' && params) return { ok: false, code, params, reason: detail, status };
  } catch {
    // The body is not JSON. It may be a proxy's error page.
  }
  return refused('unexpected-response', status, `status ${status} came with a body that Atlas did not write`);
}

async function attempt(
  url: string,
  init: RequestInit,
  { fetch: send = fetch, timeoutMs = 30_000 }: ClientOptions,
  signal: AbortSignal | undefined,
): Promise<Attempt> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const timer = setTimeout(abort, timeoutMs);
  signal?.addEventListener('abort', abort);
  try {
    const response = await send(url, { ...init, signal: controller.signal });
    const outcome = outcomeOf(response.status, await response.text());
    const isLasting = !outcome.ok && LASTING_CODES.includes(outcome.code);
    if (isLasting || !TRANSIENT_STATUSES.includes(response.status)) return { outcome };
    return { outcome, retryAfterMs: Number(response.headers.get('retry-after')) * 1000 || 0 };
  } catch (error) {
    signal?.throwIfAborted();
    const cause = controller.signal.aborted ? `no answer in ${timeoutMs} ms` : String((error as Error)?.cause ?? error);
    return { outcome: refused('unreachable', null, cause), retryAfterMs: 0 };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}

/** Browsers offer `crypto.randomUUID` only on secure pages. */
function randomKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', end);
  });
}

/** JSON would turn NaN and Infinity into null, which a nullable field would then accept. */
function finiteOnly(name: string, value: unknown): unknown {
  if (typeof value !== 'number' || Number.isFinite(value)) return value;
  throw new TypeError(`The input's ${JSON.stringify(name)} is ${value}, which JSON cannot carry.`);
}

/** Sent bare, a key would lose its own quotes to the server, and its outer spaces to HTTP. */
function keyHeader(id: string): string {
  return /^[" ]| $/.test(id) ? `"${id.replace(/["\\]/g, '\\$&')}"` : id;
}

async function headersFor(
  { token, headers }: ClientOptions,
  id: string | undefined,
  tenant: string | undefined,
): Promise<Headers> {
  const all = new Headers(typeof headers === 'function' ? await headers() : headers);
  const bearer = typeof token === 'function' ? await token() : token;
  all.set('content-type', 'application/json');
  if (bearer) all.set('authorization', `Bearer ${bearer}`);
  if (id !== undefined) all.set('idempotency-key', keyHeader(id));
  // A name that no header can hold is escaped, and the server then refuses it like any other that is malformed.
  if (tenant !== undefined) all.set('atlas-tenant', encodeURIComponent(tenant));
  return all;
}

/** What `createClient` in `generated/client.ts` calls, with the system's types. */
export function httpClient<Commands extends Operations, Queries extends Operations>(
  options: ClientOptions,
): HttpClient<Commands, Queries> {
  const baseUrl = String(options?.baseUrl).replace(/\/$/, '');
  if (!/^(?:https?:\/\/|\/|$)/i.test(baseUrl))
    throw new TypeError('createClient needs a `baseUrl` that starts with http://, https:// or /.');
  const { attempts = 5, baseMs = 200, maxMs = 5000 } = options.retry ?? {};

  async function call(
    path: string,
    input: unknown,
    { signal, tenant: named }: QueryOptions,
    id?: string,
  ): Promise<Accepted | Refused> {
    const body = JSON.stringify(input, finiteOnly);
    const tenant =
      named ?? (typeof options.tenant === 'function' ? await options.tenant() : options.tenant) ?? undefined;
    for (let tried = 1; ; tried++) {
      const init = { method: 'POST', headers: await headersFor(options, id, tenant), body };
      const { outcome, retryAfterMs } = await attempt(baseUrl + path, init, options, signal);
      if (retryAfterMs === undefined || !(tried < attempts))
        return outcome.ok || id === undefined ? outcome : { ...outcome, idempotencyKey: id };
      await pause(Math.min(maxMs, retryAfterMs + backoffMs({ baseMs, maxMs }, tried)), signal);
    }
  }

  const client: HttpClient<Operations, Operations> = {
    dispatch: (type, input, { id = randomKey(), ...rest } = {}) =>
      call(`/commands/${encodeURIComponent(type)}`, input, rest, id),
    query: (type, input, given = {}) => call(`/queries/${encodeURIComponent(type)}`, input, given),
  };
  // The cast is safe because the server validates every input and result.
  return client as HttpClient<Commands, Queries>;
}
