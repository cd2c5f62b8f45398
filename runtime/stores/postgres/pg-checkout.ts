// Takes clients from a pool. The pool opens a new connection whenever none is idle, and fails its caller if the server has
// no room for one. Here that caller waits for one of those that are open.
import type pg from 'pg';
import { messageOf } from '../../support/text.js';
import { ignore } from './pg-client.js';

const TOO_MANY_CONNECTIONS = '53300';
/** How long the server is taken to be full, before it is asked again. */
const FULL_FOR_MS = 1000;

/** PgBouncer has no code of its own for it. */
function isFull(error: unknown): boolean {
  return (error as { code?: unknown }).code === TOO_MANY_CONNECTIONS || /max_client_conn/.test(messageOf(error));
}

export class Checkout {
  /** The clients that are in use or being connected. */
  private taken = 0;
  private limit = Infinity;
  private readonly waiting: (() => void)[] = [];

  /** `deadline` is by `performance.now()`. Once the client is released, call `done`. */
  async take(pool: pg.Pool, deadline: number): Promise<pg.PoolClient> {
    for (;;) {
      if (this.taken < this.limit) this.taken++;
      else await new Promise<void>((resolve) => this.waiting.push(resolve));
      try {
        // The callback, because an error can arrive with the connection, before a promise would let anyone listen.
        return await new Promise<pg.PoolClient>((resolve, reject) => {
          pool.connect((error, client) => (client ? resolve(client.on('error', ignore)) : reject(error)));
        });
      } catch (error) {
        const mayWait = isFull(error) && pool.totalCount > 0 && performance.now() < deadline;
        if (mayWait) this.lower(Math.min(pool.totalCount, this.taken - 1 + pool.idleCount));
        this.done();
        if (!mayWait) throw error;
      }
    }
  }

  done(): void {
    this.taken--;
    this.handOut();
  }

  private lower(limit: number): void {
    if (this.limit === Infinity) {
      setTimeout(() => {
        this.limit = Infinity;
        this.handOut();
      }, FULL_FOR_MS);
    }
    this.limit = limit;
  }

  private handOut(): void {
    while (this.waiting.length > 0 && this.taken < this.limit) {
      this.taken++;
      this.waiting.shift()?.();
    }
  }
}
