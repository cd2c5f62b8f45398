import { RUNTIME_CODES } from '../spec/outcome.js';

/** Why a request is refused before it reaches the runtime, each with its status. */
const REQUEST_CODES = {
  'unknown-route': 404,
  'method-not-allowed': 405,
  'body-timeout': 408,
  'body-too-large': 413,
  'unsupported-media-type': 415,
} as const;

/** Every code that a server answers with, apart from the handlers' own. */
export const SERVER_CODES = { ...RUNTIME_CODES, ...REQUEST_CODES } as const;

export type ServerCode = keyof typeof SERVER_CODES;

export const TENANT_HEADER = 'Atlas-Tenant';

export const EVENT_STREAM = 'text/event-stream';

/** A stream of events is never silent for longer, so that proxies keep it open and a client can tell that it is dead. */
export const HEARTBEAT_MS = 20_000;

export const LONGEST_IDEMPOTENCY_KEY = 255;

const REJECTED = 422;

/** The status of an outcome's code, given the `statuses:` of the capability that answered. */
export function statusOf(code: string, statuses: Readonly<Record<string, number>> = {}): number {
  if (Object.hasOwn(RUNTIME_CODES, code)) return SERVER_CODES[code as ServerCode];
  return Object.hasOwn(statuses, code) ? (statuses[code] as number) : REJECTED;
}
