import { connect } from 'node:net';
import { onTestFinished } from 'vitest';
import { createHandler, type HandlerOptions } from '../../../runtime/http/index.js';
import { createRuntime, type LogEntry, memory, type Store } from '../../../runtime/index.js';
import { listen } from '../../../runtime/server/listener.js';
import { notesRegistry } from './notes.js';

export const JSON_TYPE = { 'content-type': 'application/json' };

/** The notes system behind a handler, for which every caller is ada. */
export function notesHandler(options: Partial<HandlerOptions> = {}, store: Store = memory()) {
  const runtime = createRuntime({ registry: notesRegistry, store, log() {} });
  onTestFinished(() => runtime.stop());
  const logged: LogEntry[] = [];
  const handler = createHandler({
    runtime,
    authenticate: () => ({ id: 'ada', roles: [] }),
    log: (entry) => logged.push(entry),
    ...options,
  });
  return { runtime, handler, logged };
}

/** The URL of a handler on loopback, for the length of the test. */
export async function served(handler: Parameters<typeof listen>[0]) {
  const listener = await listen(handler, { host: '127.0.0.1', port: 0, origins: [], graceMs: 0 });
  onTestFinished(listener.close);
  return listener.url;
}

export async function read(response: Response) {
  return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.json() };
}

export async function post(url: string, input: unknown = {}, headers: Record<string, string> = {}) {
  const init = { method: 'POST', headers: { ...JSON_TYPE, ...headers }, body: JSON.stringify(input) };
  return read(await fetch(url, init));
}

export function bearer(token: string) {
  return { authorization: `Bearer ${token}` };
}

/** Sends a POST's head over a bare socket. The test writes as much of the body as it likes. */
export function beginPost(url: string, headers: Record<string, string | number>) {
  const { hostname, port, pathname, host } = new URL(url);
  const socket = connect(Number(port), hostname).on('error', () => {});
  onTestFinished(() => void socket.destroy());
  const lines = Object.entries({ host, ...JSON_TYPE, ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.write(`POST ${pathname} HTTP/1.1\r\n${lines.join('')}\r\n`);
  return {
    socket,
    status: new Promise<number>((resolve) => socket.once('data', (data) => resolve(Number(`${data}`.slice(9, 12))))),
    writeChunk: (text: string) => socket.write(`${text.length.toString(16)}\r\n${text}\r\n`),
  };
}

/** A promise with its `resolve`, for a test to hold something back or to wait for it. */
export function gate<T = void>() {
  let open!: (value: T) => void;
  const opened = new Promise<T>((resolve) => (open = resolve));
  return { open, opened };
}
