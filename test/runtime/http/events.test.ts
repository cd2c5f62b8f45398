import { UnsecuredJWT } from 'jose';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { httpClient } from '../../../runtime/client/index.js';
import { HEARTBEAT_MS } from '../../../runtime/http/codes.js';
import { createHandler, Unauthenticated } from '../../../runtime/http/index.js';
import { memory } from '../../../runtime/index.js';
import { until } from '../../faults/support/until.js';
import { board } from '../../support/board.js';
import { firms } from '../../support/firms.js';
import { commit, reading, watching } from '../../support/watching.js';
import { open } from '../conformance/harness.js';
import { bearer, gate, JSON_TYPE, read, served } from './support.js';

const ADA = { id: 'ada', roles: [] };

afterEach(() => void vi.useRealTimers());

/** A token is a JWT, which counts until it expires. */
function authenticate({ headers }: Request) {
  const token = headers.get('authorization')?.slice('Bearer '.length);
  try {
    return token ? { id: UnsecuredJWT.decode(token).payload.sub as string, roles: [] } : null;
  } catch {
    throw new Unauthenticated('the token has expired');
  }
}

const tokenFor = (seconds: number) =>
  new UnsecuredJWT({ sub: 'ada', exp: Math.floor(Date.now() / 1000) + seconds }).encode();

function setUp(handlerOptions = {}, runtimeOptions = {}, registry = board()) {
  const { runtime, traces } = open(memory(), registry, runtimeOptions);
  const handler = createHandler({ runtime, authenticate, log() {}, ...handlerOptions });
  const ask = (path: string, input = {}, headers = {}) => {
    const init = {
      method: 'POST',
      body: JSON.stringify(input),
      headers: { ...JSON_TYPE, accept: 'text/event-stream', ...headers },
    };
    return handler(new Request(`http://localhost/${path}`, init));
  };
  /** Gives the way to read the next event, as it is sent. */
  async function stream(type: string, input = {}, headers = {}) {
    const reader = ((await ask(`queries/${type}`, input, headers)).body as ReadableStream).getReader();
    onTestFinished(() => reader.cancel());
    return async () => {
      const { done, value } = await reader.read();
      return done ? 'the end' : new TextDecoder().decode(value);
    };
  }
  const put = (key: string, text: string) => commit(runtime, 'Put', { key, text });
  return { runtime, traces, handler, ask, stream, put };
}

describe('server-sent events', () => {
  it("carry an outcome each, in which a caller's text stays text", async () => {
    const { ask, stream, put } = setUp();
    const { headers, body } = await ask('queries/Cards');
    await body?.cancel();
    expect(Object.fromEntries(headers)).toMatchObject({
      'content-type': 'text/event-stream',
      'cache-control': 'no-store, no-transform',
    });
    const next = await stream('Card', { key: 'a' });
    expect(await next()).toBe('data: {"ok":false,"code":"no-card","params":{},"reason":"no-card","status":422}\n\n');
    await put('a', '\r\n\ndata: 1\n\n');
    expect(JSON.parse(/^data: (.*)\n\n$/.exec(await next())?.[1] as string)).toEqual({
      ok: true,
      id: expect.any(String),
      result: { found: '\r\n\ndata: 1\n\n' },
    });
  });

  it.each([
    ['Text/Event-Stream; charset=utf-8', 'text/event-stream'],
    ['application/json;q=0.5, text/event-stream', 'text/event-stream'],
    ['application/json, text/event-stream', 'application/json'],
    ['text/event-stream;q=0', 'application/json'],
    ['*/*', 'application/json'],
  ])('with Accept: %s, the answer is %s', async (accept, type) => {
    const { headers, body } = await setUp().ask('queries/Cards', {}, { accept });
    await body?.cancel();
    expect(headers.get('content-type')).toBe(type);
  });

  it('do not begin where a query would be refused, or is not live', async () => {
    const { ask } = setUp();
    const answers = [
      ask('queries/Own'),
      ask('queries/Card', { key: 1 }),
      ask('queries/Still'),
      ask('commands/Draft', { key: 'a' }),
    ];
    expect(await Promise.all(answers.map((answer) => answer.then(read)))).toMatchObject([
      { status: 401 },
      { status: 400 },
      { status: 404, body: { detail: 'unknown-query: Still cannot be watched, as it lacks `live: true`' } },
      { status: 200, body: { ok: true } },
    ]);
  });

  it('say nothing of what went wrong inside', async () => {
    const Cards = () => {
      throw new Error('the inner workings');
    };
    const next = await setUp({}, {}, board({ queries: { Cards } })).stream('Cards');
    expect(await next()).toContain('"reason":"decide-failed: the server could not complete the request","status":500');
  });

  it('are not made for a caller who does not read', async () => {
    const { runtime, traces, stream, put } = setUp();
    const [next, witness] = [await stream('Card', { key: 'a' }), watching(runtime, 'Cards')];
    await next();
    for (const text of ['1', '2', '3']) await put('a', text).then(() => witness.until([text]));
    expect(traces.filter(({ type }) => type === 'Card')).toHaveLength(1);
    expect(await next()).toContain('"found":"3"');
  });

  it('have heartbeats between them, and end with a refusal as the token expires', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
    const next = await setUp().stream('Own', {}, bearer(tokenFor(HEARTBEAT_MS / 1000 + 2)));
    await next();
    const eventIn = async (ms: number) => (await Promise.all([next(), vi.advanceTimersByTimeAsync(ms)]))[0];
    expect(await eventIn(HEARTBEAT_MS)).toBe(':\n\n');
    expect(await eventIn(2000)).toContain('"reason":"unauthenticated: the token has expired","status":401');
    expect(await next()).toBe('the end');
  });

  it.each([
    ['signed out', null, expect.stringContaining('"code":"unauthenticated"')],
    ['been given other roles', { ...ADA, roles: ['admin'] }, 'the end'],
  ])('carry no further answer to a caller who has %s', async (_, later, last) => {
    let actor: object | null = ADA;
    const { stream, put } = setUp({ authenticate: () => actor });
    const next = await stream('Own');
    await next();
    actor = later;
    await put('ada', 'not for them');
    expect([await next(), await next()]).toEqual([last, 'the end']);
  });

  it('take no room from commands, neither as they arrive nor once they are open', async () => {
    const arrival = gate();
    const slowly = (request: Request) => (request.url.includes('queries') ? arrival.opened.then(() => null) : null);
    const { ask, stream } = setUp({ maxInFlight: 1, authenticate: slowly }, { maxWatchers: 2 });
    const command = async () => (await ask('commands/Draft', { key: 'a' })).status;
    const first = stream('Cards');
    expect(await command()).toBe(200);
    arrival.open();
    expect([await (await first)(), await (await stream('Cards'))()]).toEqual(
      Array(2).fill(expect.stringContaining('"ok":true')),
    );
    expect(await read(await ask('queries/Cards'))).toMatchObject({ status: 503, headers: { 'retry-after': '1' } });
    expect(await command()).toBe(200);
  });

  it("end with the handler's signal, while commands are still answered", async () => {
    const closing = new AbortController();
    const { ask, stream } = setUp({ signal: closing.signal });
    const next = await stream('Cards');
    await next();
    closing.abort();
    expect(await next()).toBe('the end');
    expect([(await ask('queries/Cards')).status, (await ask('commands/Draft', { key: 'a' })).status]).toEqual([
      503, 200,
    ]);
  });
});

describe("the client's watch", () => {
  const retry = { attempts: 3, baseMs: 1, maxMs: 5 };
  const direct = (handler) => (url: string, init: RequestInit) => handler(new Request(url, init));
  const clientOf = (options: object) => httpClient({ baseUrl: 'http://localhost', retry, ...options });
  const events = (...chunks: (string | Uint8Array)[]) =>
    new Response(ReadableStream.from(chunks.map((chunk) => Buffer.from(chunk))), {
      headers: { 'content-type': 'text/event-stream' },
    });
  const event = (found: unknown) => `data: ${JSON.stringify({ ok: true, id: 'x', result: { found } })}\n\n`;

  it('follows a query over a socket, and frees its place when the loop is left or aborted', async () => {
    const { runtime, handler, put } = setUp({}, { maxWatchers: 1 });
    const client = clientOf({ baseUrl: await served(handler), retry: { ...retry, attempts: Infinity } });
    const seen: unknown[] = [];
    for await (const outcome of client.watch('Card', { key: 'a' })) {
      if (seen.push(outcome.ok ? outcome.result : outcome.code) === 2) break;
      await put('a', 'één');
    }
    expect(seen).toEqual(['no-card', { found: 'één' }]);
    const stop = new AbortController();
    const card = reading(client.watch('Card', { key: 'a' }, { signal: stop.signal }));
    expect(await card.next()).toBe('één');
    expect((await Promise.all([card.next(), stop.abort()]))[0]).toBe('the end');
    await until('the place is free', async () => (await watching(runtime, 'Cards').next()) !== 'unavailable');
  });

  it('takes a new token when its own has expired, though it is first given the old one again', async () => {
    const { handler, put } = setUp();
    const short = tokenFor(60);
    const tokens = [short, short];
    const token = () => tokens.shift() ?? tokenFor(3600);
    const own = reading(clientOf({ fetch: direct(handler), token }).watch('Own', {}));
    expect(await own.next()).toBe(null);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 61_000 });
    await put('ada', 'renewed');
    expect([await own.next(), tokens]).toEqual(['renewed', []]);
  });

  it('ends with the refusal when it has no new token', async () => {
    const { handler, put } = setUp();
    const own = reading(clientOf({ fetch: direct(handler), token: tokenFor(60) }).watch('Own', {}));
    await own.next();
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 61_000 });
    await put('ada', 'too late');
    expect([await own.next(), await own.next()]).toEqual(['unauthenticated', 'the end']);
  });

  it('ends with the refusal when its member is dismissed', async () => {
    const registry = firms({ edit: (spec) => spec.replace('Notes: &page\n', '$&    live: true\n') });
    const { runtime, handler } = setUp({}, {}, registry);
    const act = (type: string, key: string) =>
      commit(runtime, type, { key }, { actor: { id: 'grace', roles: [] }, tenant: 'acme' });
    await act('Found', '').then(() => act('Hire', 'ada'));
    const notes = reading(
      clientOf({ baseUrl: await served(handler), token: tokenFor(3600), tenant: 'acme' }).watch('Notes', {}),
    );
    expect((await notes.next()).count).toBe(0);
    await act('Note', 'a');
    expect((await notes.next()).count).toBe(1);
    await act('Dismiss', 'ada');
    expect([await notes.next(), await notes.next()]).toEqual(['forbidden', 'the end']);
  });

  it('ends with a refusal in the stream, and does not connect again', async () => {
    const fetch = vi.fn(() => events('data: {"ok":false,"code":"forbidden","params":{},"reason":"","status":403}\n\n'));
    const watch = reading(clientOf({ fetch }).watch('Own', {}));
    expect([await watch.next(), await watch.next(), fetch.mock.calls.length]).toEqual(['forbidden', 'the end', 1]);
  });

  it('connects again without repeating an answer, and says so when the server stays away', async () => {
    const [seen, back] = [gate(), gate()];
    const away = () => Promise.reject(new TypeError('fetch failed'));
    const answers = [
      () => events(event(1)),
      () => seen.opened.then(() => new Response('Bad gateway', { status: 502 })),
      () => events(event(1), event('cut short').slice(0, -1)),
      away,
      away,
      () => back.opened.then(() => events(event(1))),
    ];
    const watch = reading(clientOf({ fetch: () => answers.shift()?.() ?? gate().opened }).watch('Own', {}));
    expect(await watch.next()).toBe(1);
    seen.open();
    expect(await watch.next()).toBe('unreachable');
    back.open();
    expect(await watch.next()).toBe(1);
  });

  it('gives a slow reader the latest, from events that come a byte at a time and with CRLF', async () => {
    const [seen, sent] = [gate(), gate()];
    const bytes = [...Buffer.from(`:\n\n${event(2)}${event('drie €')}`.replaceAll('\n', '\r\n'))].map((byte) =>
      Uint8Array.of(byte),
    );
    const answers = [() => events(event(1)), () => seen.opened.then(() => events(...bytes))];
    const fetch = () => answers.shift()?.() ?? new Promise(() => sent.open());
    const watch = reading(clientOf({ fetch }).watch('Own', {}));
    expect(await watch.next()).toBe(1);
    seen.open();
    await sent.opened;
    expect(await watch.next()).toBe('drie €');
  });

  it('gives up a connection that has missed its heartbeats', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    let connections = 0;
    const fetch = (_url: string, { signal }: RequestInit) => {
      const start = (controller: ReadableStreamDefaultController) => {
        controller.enqueue(Buffer.from(event(++connections)));
        signal?.addEventListener('abort', () => controller.error(signal.reason));
      };
      return new Response(new ReadableStream({ start }), { headers: { 'content-type': 'text/event-stream' } });
    };
    const watch = reading(clientOf({ fetch }).watch('Own', {}));
    expect(await watch.next()).toBe(1);
    await vi.advanceTimersByTimeAsync(2 * HEARTBEAT_MS);
    expect(connections).toBe(1);
    await vi.advanceTimersByTimeAsync(HEARTBEAT_MS);
    expect(await watch.next()).toBe(2);
  });
});
