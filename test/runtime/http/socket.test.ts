import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { LIMITS, memory } from '../../../runtime/index.js';
import { beginPost, gate, JSON_TYPE, notesHandler, post, read, served } from './support.js';

const note = (text: string, noteId = 'n1') => JSON.stringify({ noteId, text });
const nested = (levels: number) => `{"noteId":"n1","text":"","extra":${'['.repeat(levels)}${']'.repeat(levels)}}`;
const typed = (type: string) => ({ headers: { 'content-type': type } });
const withHeader = (name: string, value: string) => ({ headers: { ...JSON_TYPE, [name]: value } });

describe('bad requests', () => {
  test.each<[string, RequestInit, number, RegExp]>([
    [
      'malformed JSON',
      { body: '{"text": secret' },
      400,
      /^invalid-input: the body is not valid JSON at line 1, column 10: expected a value [^:]*$/,
    ],
    ['a trailing comma', { body: '{"a":1,}' }, 400, /not valid JSON at line 1, column 7: no comma may come before }$/],
    ['invalid UTF-8', { body: Buffer.from(note('café'), 'latin1') }, 400, /not valid UTF-8/],
    ['a list for an object', { body: '[]' }, 400, /invalid-input/],
    ['no body where fields are needed', { body: '' }, 400, /noteId/],
    ['deep nesting', { body: nested(400_000) }, 400, /nested more than 64 levels/],
    ['a NUL', { body: note('\0') }, 422, /store-rejected/],
    ['GET', { method: 'GET', body: null }, 405, /POST/],
    ['PUT', { method: 'PUT' }, 405, /POST/],
    ['plain text', typed('text/plain'), 415, /application\/json/],
    ['a form', typed('application/x-www-form-urlencoded'), 415, /application\/json/],
    ['another charset', typed('application/json; charset=latin1'), 415, /UTF-8/],
    ['no type', { headers: {}, body: Buffer.from(note('hi')) }, 415, /application\/json/],
    ['no type from a web page', { headers: { origin: 'https://other.example' }, body: null }, 415, /json/],
    ['gzip', withHeader('content-encoding', 'gzip'), 415, /uncompressed/],
    ['a body past the limit', { body: note('x'.repeat(LIMITS.payloadBytes)) }, 413, /1048576 bytes/],
    ['an empty key', withHeader('idempotency-key', ''), 400, /Idempotency-Key/],
    ['a long key', withHeader('idempotency-key', 'k'.repeat(256)), 400, /Idempotency-Key/],
    ['a key that is not ASCII', withHeader('idempotency-key', 'clé'), 400, /Idempotency-Key/],
  ])('%s is refused, and the server carries on', async (_name, init, status, detail) => {
    const url = await served(notesHandler({ maxInFlight: 1 }).handler);
    const request = { method: 'POST', headers: JSON_TYPE, body: note('hi'), ...init };
    const answer = await read(await fetch(`${url}/commands/AddNote`, request));
    expect(answer).toMatchObject({ status, body: { status, detail: expect.stringMatching(detail) } });
    expect(answer.headers.allow).toBe(status === 405 ? 'POST' : undefined);
    expect((await post(`${url}/commands/Ping`)).status).toBe(200);
  });

  test.each<[string, string, RequestInit]>([
    ['no body', 'Ping', {}],
    ['an empty body', 'Ping', { headers: JSON_TYPE, body: '' }],
    ['a byte-order mark', 'AddNote', { ...typed('Application/JSON; charset="UTF-8"'), body: `\uFEFF${note('hi')}` }],
    ['nesting just within the limit', 'AddNote', { headers: JSON_TYPE, body: nested(LIMITS.nesting - 1) }],
    ['brackets in a text', 'AddNote', { headers: JSON_TYPE, body: note(`\\"${'[{'.repeat(99)}`) }],
    ['a body just within the limit', 'AddNote', { headers: JSON_TYPE, body: note('hi').padEnd(LIMITS.payloadBytes) }],
  ])('%s is fine', async (_name, type, init) => {
    const url = await served(notesHandler().handler);
    expect((await fetch(`${url}/commands/${type}`, { method: 'POST', ...init })).status).toBe(200);
  });

  test('a body past the limit is refused before it has been sent, chunked or not', async () => {
    const url = `${await served(notesHandler().handler)}/commands/AddNote`;
    expect(await beginPost(url, { 'content-length': 2 ** 40 }).status).toBe(413);
    const chunked = beginPost(url, { 'transfer-encoding': 'chunked' });
    for (let chunk = 0; chunk < 17; chunk++) chunked.writeChunk(' '.repeat(65_536));
    expect(await chunked.status).toBe(413);
  });

  test('a connection whose body was refused half-way can carry the next request', async () => {
    const url = `${await served(notesHandler({ maxBodyBytes: 1000 }).handler)}/commands/Ping`;
    const { socket, status, writeChunk } = beginPost(url, { 'transfer-encoding': 'chunked' });
    for (const chunk of [...Array(8).fill(' '.repeat(65_536)), '']) writeChunk(chunk);
    expect(await status).toBe(413);
    socket.write('POST /commands/Ping HTTP/1.1\r\nhost: app.test\r\nconnection: close\r\n\r\n');
    let answers = '';
    await once(
      socket.on('data', (data) => {
        answers += data;
      }),
      'close',
    );
    expect(answers).toContain('HTTP/1.1 200');
  });

  test('a body in many chunks is put together', async () => {
    const { handler, runtime } = notesHandler();
    const request = beginPost(`${await served(handler)}/commands/AddNote`, { 'transfer-encoding': 'chunked' });
    for (const character of [...note('bit by bit'), '']) request.writeChunk(character);
    expect(await request.status).toBe(200);
    expect(await runtime.read('notes', 'n1')).toMatchObject({ text: 'bit by bit' });
  });

  test.each([{ 'content-length': 100 }, { 'transfer-encoding': 'chunked' }])(
    'a body that never comes loses its slot and its connection: %j',
    async (headers) => {
      const url = `${await served(notesHandler({ maxInFlight: 1, bodyTimeoutMs: 100 }).handler)}/commands/Ping`;
      const slow = beginPost(url, headers);
      const closed = once(slow.socket, 'close');
      expect(await slow.status).toBe(408);
      await closed;
      expect((await fetch(url, { method: 'POST' })).status).toBe(200);
    },
  );

  test.each([100, 100_000])('a caller who hangs up within a body of %i bytes runs nothing', async (length) => {
    const { handler, logged, runtime } = notesHandler();
    const [arrived, answered] = [gate(), gate<Response>()];
    const url = await served(async (request) => {
      arrived.open();
      answered.open(await handler(request));
      return answered.opened;
    });
    const { socket } = beginPost(`${url}/commands/AddNote`, { 'content-length': length });
    socket.write(note('hi'));
    await arrived.opened;
    socket.destroy();
    expect((await answered.opened).status).toBe(400);
    expect([logged, await runtime.read('notes', 'n1')]).toEqual([[], null]);
  });
});

describe('overload', () => {
  /** Sends 60 requests while the database is stalled, and lets it go once all but `room` have been answered. */
  async function flood(options: object, room: number, text: string) {
    const store = memory();
    let stalled = Promise.resolve();
    const load: typeof store.load = (refs) => stalled.then(() => store.load(refs));
    const { handler, runtime } = notesHandler(options, { ...store, load });
    await runtime.migrate();
    const url = `${await served(handler)}/commands/AddNote`;
    const shed = gate();
    stalled = shed.opened;
    let answered = 0;
    const requests = Array.from({ length: 60 }, async (_, at) => {
      const answer = await post(url, { noteId: `n${at}`, text });
      if (++answered === 60 - room) shed.open();
      return answer;
    });
    const answers = await Promise.all(requests);
    expect((await post(url, { noteId: 'later', text })).status).toBe(200);
    return answers;
  }

  test.each([
    ['requests', { maxInFlight: 5 }, 'hi'],
    ['bytes', { maxBodyBytes: 11_000, maxInFlightBytes: 55_000 }, 'x'.repeat(10_000)],
  ])('past the limit of %s the rest are shed, and not queued', async (_name, options, text) => {
    const answers = await flood(options, 5, text);
    expect(answers.filter(({ status }) => status === 200)).toHaveLength(5);
    for (const answer of answers.filter(({ status }) => status !== 200))
      expect(answer).toMatchObject({ status: 503, headers: { 'retry-after': '1' }, body: { code: 'unavailable' } });
  });

  test('bodies count while they are still arriving', async () => {
    const { handler } = notesHandler({ maxBodyBytes: 100_000, maxInFlightBytes: 100_000, bodyTimeoutMs: 600_000 });
    const url = `${await served(handler)}/commands/Ping`;
    const uploads = [1, 2].map(() => beginPost(url, { 'transfer-encoding': 'chunked' }));
    for (const upload of uploads) upload.writeChunk(' '.repeat(60_000));
    expect(await Promise.race(uploads.map(({ status }) => status))).toBe(503);
  });
});
