// One request, and what its response means.
import type { Accepted } from '../spec/outcome.js';
import type { ClientOptions, Refused } from './types.js';

export interface Attempt {
  readonly outcome: Accepted | Refused;
  /** Set when it is worth trying again: the least time to wait. */
  readonly retryAfterMs?: number;
}

/** 502 and 504 are how a proxy reports the connection that it lost. */
const PASSING_STATUSES = [502, 503, 504];

function refused(code: string, status: number | null, cause: string): Refused {
  return { ok: false, code, params: {}, reason: `${code}: ${cause}`, status };
}

function outcomeOf(status: number, text: string): Accepted | Refused {
  try {
    const { ok, id, result, code, params, detail } = JSON.parse(text);
    if (status === 200 && ok === true) return { ok, id, result };
    if (status >= 400 && typeof code === 'string' && params) return { ok: false, code, params, reason: detail, status };
  } catch {
    // Such as a proxy's error page.
  }
  return refused('unexpected-response', status, `status ${status} came with a body that Atlas did not write`);
}

export async function attempt(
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
    if (!PASSING_STATUSES.includes(response.status)) return { outcome };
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
