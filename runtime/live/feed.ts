// Follows the notices in every partition's log, for as long as this process has watchers. A hint wakes it at once. Polling
// finds the rest: the commit of a writer that died before its hint, and all commits where a pooler passes no hint.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Mark } from '../reads/marks.js';
import type { Presence } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import { nextMessages } from '../stores/scan.js';
import { Throttle } from '../support/throttle.js';
import { Signal } from '../support/waiting.js';
import { NOTICE_TOPIC, NOTICES_KEPT_MS } from '../transaction/notices.js';

const POLL_MS = 100;
const AFTER_FAILURE_MS = 250;
/** A few looks may follow one another at once, as a fact and its projection need. After those, commits share a look. */
const PACE = { burst: 4, everyMs: 40 };
const CHECK_EVERY_MS = 1000;
const NOTICES_AT_ONCE = 2000;

export interface Audience {
  /** `partition` is where the commit was. */
  hear(marks: readonly Mark[], partition: number): void;
  /** Anything may have changed. */
  hearAll(): void;
}

export interface Origins {
  readonly presence: Presence;
  /** The services of each partition, once the runtime has opened. */
  partitions(): Promise<readonly Services[]>;
  report(error: unknown): void;
}

interface Place {
  readonly position: number;
  readonly timeline: number;
  /** When nothing was known to lie past it, by `performance.now`. */
  readonly at: number;
}

export class Feed {
  /** Resolves after the first look. A query that runs from then on misses no commit. */
  readonly begun: Promise<void>;
  readonly ended: Promise<void>;
  private readonly places = new Map<Services, Place>();
  private readonly hinted = new Set<number>();
  private readonly signal = new Signal();
  private isClosed = false;
  private isFirstLook = true;
  private checkedAt = -Infinity;
  private glancedAt = -Infinity;
  private hadOtherWriters = false;

  constructor(
    private readonly services: Services,
    private readonly origins: Origins,
    private readonly audience: Audience,
  ) {
    const first = this.tryToLook();
    this.begun = first.then(() => {});
    this.ended = this.follow(first);
  }

  close(): void {
    this.isClosed = true;
    this.signal.raise();
  }

  private wake(partition: number): void {
    this.hinted.add(partition);
    this.signal.raise();
  }

  private async follow(first: Promise<number>): Promise<void> {
    let waitMs = await first;
    if (this.isClosed) return;
    const stopListening = this.services.store.listen((hint) => {
      const [subject, partition = '0'] = hint.split(' ');
      if (subject === 'notices') this.wake(Number(partition));
    });
    for (const throttle = new Throttle(PACE.burst, PACE.everyMs); !this.isClosed; ) {
      await this.signal.wait(waitMs);
      const pauseMs = throttle.take();
      if (pauseMs > 0) await sleep(pauseMs);
      if (!this.isClosed) waitMs = await this.tryToLook();
    }
    stopListening();
    for (const { hints } of this.places.keys()) hints.onNotice = undefined;
  }

  /** Gives how long to wait for a hint. */
  private async tryToLook(): Promise<number> {
    try {
      await this.look();
      return POLL_MS;
    } catch (error) {
      if (!this.isClosed) this.origins.report(error);
      this.checkedAt = -Infinity;
      return AFTER_FAILURE_MS;
    } finally {
      this.isFirstLook = false;
    }
  }

  private async look(): Promise<void> {
    const partitions = await this.origins.partitions();
    const isCheckDue = performance.now() - this.checkedAt >= CHECK_EVERY_MS;
    const due = new Set(await this.withNews(partitions));
    // Only a look at the log itself shows that the database has restarted.
    if (isCheckDue) due.add(this.services);
    for (const services of due) await this.read(services);
    if (isCheckDue) await this.checkPeers();
  }

  /** With several partitions, one glance at them all takes the place of polling each. */
  private async withNews(partitions: readonly Services[]): Promise<readonly Services[]> {
    const hinted = new Set(this.hinted);
    this.hinted.clear();
    if (partitions.length === 1) return partitions;
    const at = performance.now();
    if (hinted.size > 0 && at - this.glancedAt < POLL_MS)
      return partitions.filter(({ partition }) => hinted.has(partition));
    this.glancedAt = at;
    const glances = await this.services.store.glance(partitions.length);
    return partitions.filter((services) => {
      const [place, glance] = [this.places.get(services), glances[services.partition]];
      const isQuiet = glance && !glance.hasOutbox && glance.head === place?.position;
      if (!isQuiet || hinted.has(services.partition)) return true;
      this.places.set(services, { ...place, at });
      return false;
    });
  }

  private async read(services: Services): Promise<void> {
    const { store, partition, hints } = services;
    const [place, at] = [this.places.get(services), performance.now()];
    const head = await services.head([]);
    const timeline = services.timeline();
    hints.onNotice = () => this.wake(partition);
    // After a restore its position means nothing, and after a long gap the notices may have been pruned.
    const isLost = (): boolean =>
      place?.timeline !== timeline || performance.now() - (place?.at ?? 0) > NOTICES_KEPT_MS / 2;
    for (let position = place?.position ?? head; position < head && !isLost(); ) {
      const { messages, end } = await nextMessages(store, [NOTICE_TOPIC], position, head, NOTICES_AT_ONCE);
      for (const { payload } of messages) this.audience.hear(payload as Mark[], partition);
      position = end;
    }
    if (isLost() && !this.isFirstLook) this.audience.hearAll();
    this.places.set(services, { position: head, timeline, at });
  }

  /** The writers of another release report what its own live queries need. While one runs, any answer may have changed. */
  private async checkPeers(): Promise<void> {
    const { contracts } = await this.origins.presence.peers();
    const hasOtherWriters = contracts.some(({ watched }) => watched !== this.services.watchlist.digest);
    if (hasOtherWriters || this.hadOtherWriters) this.audience.hearAll();
    [this.hadOtherWriters, this.checkedAt] = [hasOtherWriters, performance.now()];
  }
}
