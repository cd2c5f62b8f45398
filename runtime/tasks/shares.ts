import type { Signal } from '../support/waiting.js';

/** An attempt that has run this long no longer keeps a type that has less than its share from starting. */
const SLOW_AFTER_MS = 1000;

interface Turn {
  readonly type: string;
  readonly startedAt: number;
}

/** Shares one process's `taskConcurrency` among the types of task. One type alone may use all of it. */
export class Shares {
  /** The keys of the permits that this process's attempts have, or are about to claim. */
  readonly permits = new Set<string>();
  /** The loops of the partitions that have due tasks and no slot, the one that has waited longest first. */
  readonly wanting = new Set<Signal>();
  /** The latest round of any partition. */
  round: Promise<unknown> = Promise.resolve();
  /** Oldest first. */
  private readonly turns = new Set<Turn>();
  private readonly counts = new Map<string, number>();
  private readonly lastStarted = new Map<string, number>();
  private started = 0;

  constructor(private readonly size: number) {}

  runningOf(type: string): number {
    return this.counts.get(type) ?? 0;
  }

  /** How many more could start now, at most. */
  get room(): number {
    return this.size - this.young().length;
  }

  /** How long it is until another attempt counts as slow. */
  get nextSlowInMs(): number {
    return (this.young()[0]?.startedAt ?? Infinity) + SLOW_AFTER_MS - performance.now();
  }

  /** How long the latest attempt has run, if every slot is taken. Otherwise 0. */
  get fullForMs(): number {
    return this.turns.size < this.size ? 0 : performance.now() - ([...this.turns].at(-1)?.startedAt ?? Infinity);
  }

  /** By type: how many attempts are running. */
  get running(): Record<string, number> {
    return Object.fromEntries(this.counts);
  }

  /** Of the types that have due tasks, the one with the fewest running, and of those the one that has waited longest. */
  next(waiting: readonly string[]): string | undefined {
    const waited = (type: string): number => this.lastStarted.get(type) ?? 0;
    const [type] = waiting.toSorted((a, b) => this.runningOf(a) - this.runningOf(b) || waited(a) - waited(b));
    if (type === undefined || this.turns.size < this.size) return type;
    const share = Math.max(1, Math.floor(this.size / new Set([...waiting, ...this.counts.keys()]).size));
    return this.runningOf(type) < share && this.room > 0 ? type : undefined;
  }

  /** Gives the way to end the turn. */
  take(type: string): () => void {
    const turn = { type, startedAt: performance.now() };
    this.turns.add(turn);
    this.counts.set(type, this.runningOf(type) + 1);
    this.lastStarted.set(type, ++this.started);
    return () => {
      this.turns.delete(turn);
      if (this.runningOf(type) > 1) this.counts.set(type, this.runningOf(type) - 1);
      else this.counts.delete(type);
    };
  }

  private young(): Turn[] {
    const since = performance.now() - SLOW_AFTER_MS;
    return [...this.turns].filter(({ startedAt }) => startedAt > since);
  }
}
