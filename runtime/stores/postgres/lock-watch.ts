import { setTimeout as sleep } from 'node:timers/promises';
import type { Lock } from '../store.js';
import type { Connection } from './driver.js';
import { findLocked, type Needed } from './probe.js';

const ROUND_MS = 100;
/** A lock that nobody has waited for in so many rounds is forgotten. */
const IDLE_ROUNDS = 10;

interface Watched extends Lock, Needed {
  isReleased: boolean;
  idleRounds: number;
}

function nameOf({ need, table }: Needed, key: string | undefined): string {
  return JSON.stringify([need, table, key]);
}

/**
 * The locks that this process has run into. One connection watches them all, however many there are. Each round it
 * also queues for one of them, since a record that other processes hand to each other may never be seen free.
 */
export class LockWatch {
  private readonly known = new Map<string, Watched>();
  private watching: Promise<void> | undefined;

  /** Unless it `queues`, it gives the connection back between rounds. */
  constructor(
    private readonly connection: Connection,
    private readonly schema: string,
    private readonly queues: boolean,
  ) {}

  get isEmpty(): boolean {
    return this.known.size === 0;
  }

  /** The known locks that are in the way. */
  blocking(needed: readonly Needed[]): Lock[] {
    const found = needed.flatMap(
      (one) => this.known.get(nameOf(one, undefined)) ?? this.known.get(nameOf(one, one.key)) ?? [],
    );
    return [...new Set(found)];
  }

  add(locked: readonly Needed[]): Lock[] {
    const locks = locked.map((one) => {
      const name = nameOf(one, one.key);
      const lock = this.known.get(name) ?? {
        ...one,
        since: performance.now(),
        isReleased: false,
        waiters: new Set(),
        idleRounds: 0,
      };
      this.known.set(name, lock);
      return lock;
    });
    if (locks.length > 0) this.watching ??= this.watch();
    return locks;
  }

  async close(): Promise<void> {
    for (const name of this.known.keys()) this.release(name);
    await this.watching;
  }

  private async watch(): Promise<void> {
    do {
      const round = [...this.known];
      const locks = round.map(([, lock]) => lock);
      // After a failure all are let go, and their waiters find out for themselves what is wrong.
      const locked = await findLocked(this.connection, this.schema, locks, this.queues ? ROUND_MS : 0).catch(() => []);
      const held = new Set(locked.map((one) => nameOf(one, one.key)));
      for (const [name, lock] of round) {
        lock.idleRounds = lock.waiters.size > 0 ? 0 : lock.idleRounds + 1;
        const isHeld = held.has(name) || held.has(nameOf(lock, undefined));
        if (!isHeld || lock.idleRounds > IDLE_ROUNDS) this.release(name);
      }
      const [name, first] = round[0] as (typeof round)[number];
      if (this.known.delete(name)) this.known.set(name, first);
      if (!this.queues && !this.isEmpty) await sleep(ROUND_MS);
    } while (!this.isEmpty);
    this.watching = undefined;
  }

  private release(name: string): void {
    const lock = this.known.get(name);
    if (!lock) return;
    this.known.delete(name);
    lock.isReleased = true;
    for (const wake of lock.waiters) wake();
  }
}
