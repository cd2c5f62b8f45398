import type { Catalog } from '../decide/catalog.js';
import { OWN } from '../stores/own-tables.js';
import type { Commit, Store } from '../stores/store.js';
import { Throttle } from '../support/throttle.js';
import { Signal } from '../support/waiting.js';
import { isNotice } from '../transaction/notices.js';

export type Subject = 'log' | 'timers' | 'tasks';

/** Other processes are told at once, and then at most this often. */
const NOTIFY_EVERY_MS = 20;
/** A busy writer tells watchers less often. Each time costs it a statement, and every watching process two. */
const NOTICES = { burst: 4, everyMs: 50 };

/** Wakes the background loops when there is work: this process's own if they run, or else those of the others. */
export class Hints {
  readonly signals: Readonly<Record<Subject, Signal>> = {
    log: new Signal(),
    timers: new Signal(),
    tasks: new Signal(),
  };
  /** How many batches of callers' commands this process has answered. It tells delivery when to pace itself. */
  callersCommits = 0;
  /** Unset until the loops run. On `standby`, another process delivers and releases timers in this partition. */
  role: 'owner' | 'standby' | undefined;
  /** Set while this process has watchers. */
  onNotice: (() => void) | undefined;
  private readonly untold = new Set<string>();
  private readonly noticeThrottle = new Throttle(NOTICES.burst, NOTICES.everyMs);
  private noticeTimer: NodeJS.Timeout | undefined;
  private quiet: NodeJS.Timeout | undefined;

  constructor(
    private readonly store: Store,
    private readonly catalog: Catalog,
    private readonly partition: number,
  ) {}

  committed({ messages = [], records, forwards }: Commit): void {
    for (const partition of forwards?.keys() ?? []) this.tellOthers('log', partition);
    // Polling numbers the facts that nothing here follows.
    if (messages.some((one) => (one.recipient === null ? this.catalog.followed.has(one.type) : !isNotice(one))))
      this.raise('log');
    if (messages.some(isNotice)) this.tellWatchers();
    for (const { table, action } of records) {
      if (action === 'write' && table === OWN.timers) this.raise('timers');
      if (action === 'write' && table === OWN.tasks) this.raise('tasks');
    }
  }

  tellOthers(subject: Subject | 'notices', partition: number = this.partition): void {
    this.untold.add(partition === 0 ? subject : `${subject} ${partition}`);
    if (!this.quiet) this.flush();
  }

  close(): void {
    clearTimeout(this.quiet);
    clearTimeout(this.noticeTimer);
  }

  /** Wakes a loop of this process, if that is the one to do the work. */
  hear(subject: string): boolean {
    const isOurs = this.role === 'owner' || (this.role === 'standby' && subject === 'tasks');
    if (isOurs && Object.hasOwn(this.signals, subject)) this.signals[subject as Subject].raise();
    return isOurs;
  }

  private raise(subject: Subject): void {
    if (!this.hear(subject)) this.tellOthers(subject);
  }

  private tellWatchers(): void {
    this.onNotice?.();
    if (this.noticeTimer) return;
    const tell = (): void => {
      this.noticeTimer = undefined;
      this.tellOthers('notices');
    };
    const waitMs = this.noticeThrottle.take();
    if (waitMs > 0) this.noticeTimer = setTimeout(tell, waitMs).unref();
    else tell();
  }

  private flush(): void {
    this.quiet = this.untold.size > 0 ? setTimeout(() => this.flush(), NOTIFY_EVERY_MS).unref() : undefined;
    for (const subject of this.untold) this.store.notify(subject);
    this.untold.clear();
  }
}
