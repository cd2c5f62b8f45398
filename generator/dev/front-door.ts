// Keeps the port open across reloads, and passes each connection to the version that runs.
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer, type Socket } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { bind, type Listener, LOOPBACK, Refusal } from '../../runtime/tools-entry.js';

const NOTHING_RUNS = new Refusal('unavailable', 'the project is not running; the terminal of atlas dev says why');

/** `target` gives the port of the running version, if there is one. It waits while a reload is under way. */
export async function openFrontDoor(port: number, target: () => Promise<number | undefined>): Promise<Listener> {
  const apology = createHttpServer(getRequestListener(() => NOTHING_RUNS.response({ connection: 'close' })));
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, async (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => {});
    const workerPort = await target();
    if (socket.destroyed) return;
    if (workerPort === undefined) return void apology.emit('connection', socket);
    const worker = connect({ host: LOOPBACK, port: workerPort, noDelay: true });
    worker.on('error', () => {}).on('close', () => socket.destroySoon());
    socket.on('close', () => worker.destroy());
    socket.pipe(worker).pipe(socket);
  });
  return {
    ...(await bind(server, { host: LOOPBACK, port })),
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}
