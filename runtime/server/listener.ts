// A Fetch handler on a Node socket.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo, Server } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { messageOf } from '../support/text.js';
import { UserError } from '../terminal/errors.js';
import { answerCors } from './cors.js';

export interface Address {
  readonly host: string;
  readonly port: number;
}

export interface ListenOptions extends Address {
  readonly origins: readonly string[];
  /** How long `close` waits for the requests in flight. */
  readonly graceMs: number;
}

export interface Listener {
  readonly url: string;
  readonly port: number;
  /** Takes no more connections, answers the requests in flight, and then closes all. */
  close(): Promise<void>;
}

export const LOOPBACK = '127.0.0.1';

const SOCKET_LIMITS = {
  headersTimeout: 10_000,
  requestTimeout: 30_000,
  connectionsCheckingInterval: 2000,
  // Longer than the minute for which load balancers commonly reuse a connection.
  keepAliveTimeout: 65_000,
};
const MOST_CONNECTIONS = 10_000;
/** Ends a connection whose client has stopped reading its answer. */
const LONGEST_SILENCE_MS = 120_000;

export async function bind(server: Server, { host, port }: Address): Promise<Omit<Listener, 'close'>> {
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE'
      ? new UserError(`port ${port} is in use on ${host}`, 'Stop what is using it, or choose another with --port.')
      : new UserError(`cannot listen on ${host}, port ${port}: ${messageOf(error)}`);
  });
  const { address, family, port: bound } = server.address() as AddressInfo;
  return { url: `http://${family === 'IPv6' ? `[${address}]` : address}:${bound}`, port: bound };
}

export async function listen(
  handler: (request: Request) => Response | Promise<Response>,
  options: ListenOptions,
): Promise<Listener> {
  const respond = getRequestListener(handler);
  let unanswered = 0;
  const answered = (): void => {
    if (--unanswered === 0 && !server.listening) server.closeAllConnections();
  };
  const server = createServer(SOCKET_LIMITS, (request, response) => {
    unanswered++;
    response.on('close', answered);
    // A connection that stays busy would otherwise keep a closing server open.
    if (!server.listening) response.setHeader('connection', 'close');
    if (!answerCors(options.origins, request, response)) void respond(request, response);
  });
  server.maxConnections = MOST_CONNECTIONS;
  server.timeout = LONGEST_SILENCE_MS;
  return {
    ...(await bind(server, options)),
    async close() {
      const deadline = setTimeout(() => server.closeAllConnections(), unanswered > 0 ? options.graceMs : 0);
      await once(server.close(), 'close');
      clearTimeout(deadline);
    },
  };
}
