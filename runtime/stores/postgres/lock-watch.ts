import { setTimeout as sleep } from 'node:timers/promises';
import type { Lock } from '../store.js';
import type { Connection } from './driver.js';
import { findLocked, type Needed } from './probe.js';

const ROUND_MS = 100;
/** A lock that nobody has waited for in so many rounds is forgotten. */
const IDLE_ROUNDS = 10;
/** Statements wait up to so many doublings longer while locks prove short, and one less after each quiet spell. */
const CONTENTION = { most: 4, spellMs: 2000 };

interface Watched extends Lock, Needed {
  isReleased: boolean;
  /** What was found locked together with it. */
  readonly company: readonly Needed[];
  wasSeenHeld?: true;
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
  private contended = { level: 0, at: 0 };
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

  /** Above 0 while locks keep proving to be only other commits, for which it is cheaper to queue than to come back. */
  get contention(): number {
    const { level, at } = this.contended;
    return level && Math.max(0, level - Math.floor((performance.now() - at) / CONTENTION.spellMs));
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
        company: locked,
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
      const [firstName, first] = round[0] as (typeof round)[number];
      // If the one that it queued for has changed hands, those found with it have most likely done so too.
      const handedOn = held.has(firstName) || held.has(nameOf(first, undefined)) ? undefined : first.company;
      let wasShort = false;
      for (const [name, lock] of round) {
        lock.idleRounds = lock.waiters.size > 0 ? 0 : lock.idleRounds + 1;
        const isHeld = lock.company !== handedOn && (held.has(name) || held.has(nameOf(lock, undefined)));
        if (isHeld) lock.wasSeenHeld = true;
        wasShort ||= !lock.wasSeenHeld;
        if (!isHeld || lock.idleRounds > IDLE_ROUNDS) this.release(name);
      }
      if (wasShort) this.contended = { level: Math.min(CONTENTION.most, this.contention + 1), at: performance.now() };
      if (this.known.delete(firstName)) this.known.set(firstName, first);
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
