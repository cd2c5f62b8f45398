// Puts the database further away, with a proxy in a process of its own that holds back what the client sends.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import pg from 'pg';
import { median, seconds, spawnHost } from './measure.js';

export async function listen(port: number, delayMs: number) {
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: '127.0.0.1', port, noDelay: true });
    client.on('data', (chunk) => setTimeout(() => server.write(chunk), delayMs));
    server.pipe(client);
    client.on('error', () => {}).on('close', () => server.destroy());
    server.on('error', () => {}).on('close', () => client.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return (proxy.address() as AddressInfo).port;
}

/** A timer is not exact, so the round trip is measured. */
async function roundTripMs(url: string) {
  const client = new pg.Client(url);
  await client.connect();
  const times = [];
  for (let ping = 0; ping < 21; ping++) times.push(await seconds(() => client.query('SELECT')));
  await client.end();
  return median(times) * 1000;
}

/** The same server, `delayMs` away. With 0 there is no proxy. */
export async function atDistance(serverUrl: string, delayMs: number) {
  const url = new URL(serverUrl);
  const host = delayMs > 0 ? spawnHost(new URL(import.meta.url)) : undefined;
  if (host) url.port = await host.call('listen', Number(url.port), delayMs);
  return { url: url.href, roundTripMs: await roundTripMs(url.href), end: () => host?.end() };
}
