import type { Call } from '../dispatch/dispatcher.js';
import type { Mark } from '../reads/marks.js';
import { contentOf, endsWatch, isPassing, type Outcome } from '../spec/outcome.js';
import { backoffMs } from '../support/backoff.js';
import { sha256 } from '../support/text.js';

const RETRY = { baseMs: 100, maxMs: 5000 };
/** A failure that may pass is kept from the reader for this long, while the query is tried again. */
const PATIENCE_MS = 10_000;

const DONE: IteratorReturnResult<undefined> = { done: true, value: undefined };

export interface Host {
  /** Gives a refusal if the watcher cannot be taken on. */
  join(watcher: Watcher): Outcome | undefined;
  /** Leads to one call of `begin`, and one of `finish`. */
  schedule(watcher: Watcher): void;
  leave(watcher: Watcher): void;
}

/**
 * One caller's stream of outcomes. Its query runs only while the reader waits for the next one. So nothing piles up for
 * a slow reader, who gets an answer, and a check of their access, from the moment at which they ask.
 */
export class Watcher implements AsyncIterableIterator<Outcome> {
  /** Of its last run. */
  marks: readonly Mark[] = [];
  /** Where it waits for its turn, and how much of the limit on watchers it takes. */
  group = '';
  weight = 0;
  private state: 'new' | 'idle' | 'scheduled' | 'running' | 'ended' = 'new';
  private isStale = true;
  private readonly readers: ((result: IteratorResult<Outcome>) => void)[] = [];
  /** A digest of the last outcome that the reader got. */
  private shown: string | undefined;
  private failures = 0;
  private failingSince = 0;
  private timer: NodeJS.Timeout | undefined;
  /** Many watchers may share a signal, so each listens to one of its own. */
  private signal: AbortSignal | undefined;

  constructor(
    private readonly host: Host,
    public call: Call,
  ) {}

  get hasAnswered(): boolean {
    return this.shown !== undefined;
  }

  get isEnded(): boolean {
    return this.state === 'ended';
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<IteratorResult<Outcome>> {
    if (this.state === 'ended') return Promise.resolve(DONE);
    return new Promise((resolve) => {
      this.readers.push(resolve);
      if (this.state === 'new') this.start();
      this.runIfWanted();
    });
  }

  return(): Promise<IteratorResult<Outcome>> {
    this.end();
    return Promise.resolve(DONE);
  }

  /** Its answer may have changed. */
  touch(): void {
    // One that is failing keeps to its backoff, however many commits there are.
    if (this.failures > 0 && this.state === 'idle') return;
    this.isStale = true;
    this.runIfWanted();
  }

  begin(): void {
    [this.state, this.isStale] = ['running', false];
    clearTimeout(this.timer);
  }

  /** Takes a run's outcome. Without a notice, it runs again within `longestMs`. */
  finish(outcome: Outcome, longestMs: number): void {
    this.state = 'idle';
    const mayPass = !outcome.ok && isPassing(outcome.code);
    if (this.failures === 0) this.failingSince = performance.now();
    this.failures = mayPass ? this.failures + 1 : 0;
    if (!mayPass || !this.hasAnswered || performance.now() - this.failingSince > PATIENCE_MS) this.show(outcome);
    if (!outcome.ok && endsWatch(outcome.code)) {
      this.end();
      return;
    }
    // The random part spreads out the watchers that began together.
    const waitMs = mayPass ? backoffMs(RETRY, this.failures) : longestMs * (0.5 + Math.random() / 2);
    this.timer = setTimeout(() => {
      this.isStale = true;
      this.runIfWanted();
    }, waitMs);
    if (mayPass) this.isStale = false;
    this.runIfWanted();
  }

  end(): void {
    const { state } = this;
    this.state = 'ended';
    if (state !== 'new' && state !== 'ended') this.host.leave(this);
    clearTimeout(this.timer);
    if (this.signal) this.signal.onabort = null;
    for (const reader of this.readers.splice(0)) reader(DONE);
  }

  private start(): void {
    const signal = this.call.options?.signal;
    const refusal = signal?.aborted ? undefined : this.host.join(this);
    if (refusal) this.show(refusal);
    if (refusal || signal?.aborted) {
      this.end();
      return;
    }
    this.state = 'idle';
    this.signal = signal && AbortSignal.any([signal]);
    if (this.signal) this.signal.onabort = () => this.end();
  }

  private runIfWanted(): void {
    if (this.state !== 'idle' || !this.isStale || this.readers.length === 0) return;
    this.state = 'scheduled';
    this.host.schedule(this);
  }

  private show(outcome: Outcome): void {
    const digest = sha256(contentOf(outcome));
    if (digest === this.shown) return;
    this.shown = digest;
    this.readers.shift()?.({ done: false, value: outcome });
  }
}
