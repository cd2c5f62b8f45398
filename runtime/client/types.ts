import type { Given } from '../api/value-types.js';
import type { ServerCode } from '../http/codes.js';
import type { Accepted, Rejected } from '../spec/outcome.js';
import type { LiveName, Operation } from '../spec/registry.js';

type Lazy<T> = T | (() => T | Promise<T>);

export interface ClientOptions {
  /** What comes before `/commands` and `/queries`, such as `https://shop.example/api` or, in a browser, `/api`. */
  readonly baseUrl: string | URL;
  /** A bearer token. A function is asked before each attempt. */
  readonly token?: Lazy<string | null | undefined>;
  /** For the `Atlas-Tenant` header. A function is asked once for each call, so that a retry stays in its tenant. */
  readonly tenant?: Lazy<string | null | undefined>;
  readonly headers?: Lazy<Readonly<Record<string, string>> | undefined>;
  readonly fetch?: ((url: string, init: RequestInit) => Response | Promise<Response>) | undefined;
  readonly retry?: { readonly attempts?: number; readonly baseMs?: number; readonly maxMs?: number } | undefined;
  /** How long one attempt may take before its connection counts as lost. */
  readonly timeoutMs?: number | undefined;
}

export interface QueryOptions {
  /** In place of the client's own. */
  readonly tenant?: string | undefined;
  /** Ends the call and its retries. The call then throws the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

export interface WatchOptions extends QueryOptions {
  /** Ends the loop, which throws nothing. */
  readonly signal?: AbortSignal | undefined;
}

export interface DispatchOptions extends QueryOptions {
  /** The idempotency key. By default each call gets a random one. */
  readonly id?: string | undefined;
}

/** `unreachable`: no attempt was answered. `unexpected-response`: something other than Atlas answered. */
export type CommonCode = ServerCode | 'unreachable' | 'unexpected-response';

export interface Refused<Code extends string = string> extends Rejected<Code> {
  /** Null when there was no response. */
  readonly status: number | null;
  /** Set for a command. Give it as `id` to ask again, where the command may have committed. */
  readonly idempotencyKey?: string;
}

type EachRefused<Code> = Code extends string ? Refused<Code> : never;

/** A union with a member for each code, so that testing `code` narrows it. */
export type ClientOutcome<O extends Operation> = Accepted<O['result']> | EachRefused<O['code'] | CommonCode>;

export type Operations = Readonly<Record<string, Operation>>;

export interface HttpClient<Commands extends Operations, Queries extends Operations> {
  dispatch<Type extends keyof Commands & string>(
    type: Type,
    input: Given<Commands[Type]['input']>,
    options?: DispatchOptions,
  ): Promise<ClientOutcome<Commands[Type]>>;
  query<Type extends keyof Queries & string>(
    type: Type,
    input: Given<Queries[Type]['input']>,
    options?: QueryOptions,
  ): Promise<ClientOutcome<Queries[Type]>>;
  /** The outcome of a live query now, and again whenever it has changed. It connects again by itself. */
  watch<Type extends LiveName<Queries>>(
    type: Type,
    input: Given<Queries[Type]['input']>,
    options?: WatchOptions,
  ): AsyncIterableIterator<ClientOutcome<Queries[Type]>>;
}
