// It runs in browsers too, so it imports nothing that needs Node.

import { type Accepted, LASTING_CODES } from '../spec/outcome.js';
import { backoffMs } from '../support/backoff.js';
import {
  DEFAULT_TIMEOUT_MS,
  finiteOnly,
  headersFor,
  outcomeOf,
  pause,
  retryAfterMs,
  retryOf,
  tenantOf,
  unreachable,
} from './request.js';
import type { ClientOptions, HttpClient, Operations, QueryOptions, Refused } from './types.js';
import { watch } from './watch.js';

interface Attempt {
  readonly outcome: Accepted | Refused;
  /** Set when it is worth trying again: the least time to wait. */
  readonly retryAfterMs?: number;
}

/** 502 and 504 are how a proxy reports the connection that it lost. */
const TRANSIENT_STATUSES = [502, 503, 504];

async function attempt(
  url: string,
  init: RequestInit,
  { fetch: send = fetch, timeoutMs = DEFAULT_TIMEOUT_MS }: ClientOptions,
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
    return { outcome, retryAfterMs: retryAfterMs(response) };
  } catch (error) {
    signal?.throwIfAborted();
    return { outcome: unreachable(error, controller.signal.aborted ? timeoutMs : undefined), retryAfterMs: 0 };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}

/** Browsers offer `crypto.randomUUID` only on secure pages. */
function randomKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** What `createClient` in `generated/client.ts` calls, with the system's types. */
export function httpClient<Commands extends Operations, Queries extends Operations>(
  options: ClientOptions,
): HttpClient<Commands, Queries> {
  const baseUrl = String(options?.baseUrl).replace(/\/$/, '');
  if (!/^(?:https?:\/\/|\/|$)/i.test(baseUrl))
    throw new TypeError('createClient needs a `baseUrl` that starts with http://, https:// or /.');
  const { attempts, baseMs, maxMs } = retryOf(options);

  async function call(
    path: string,
    input: unknown,
    { signal, tenant: named }: QueryOptions,
    id?: string,
  ): Promise<Accepted | Refused> {
    const body = JSON.stringify(input, finiteOnly);
    const tenant = await tenantOf(options, named);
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
    watch: (type, input, given = {}) =>
      watch(`${baseUrl}/queries/${encodeURIComponent(type)}`, JSON.stringify(input, finiteOnly), options, given),
  };
  // The cast is safe because the server validates every input and result.
  return client as HttpClient<Commands, Queries>;
}
