import type { Catalog } from '../decide/catalog.js';
import { OWN } from '../stores/own-tables.js';
import type { Commit, Store } from '../stores/store.js';
import { Signal } from '../support/waiting.js';

export type Subject = 'log' | 'timers' | 'tasks';

/** Other processes are told at once, and then at most this often. */
const NOTIFY_EVERY_MS = 20;

/** Wakes the background loops when there is work: this process's own if they run, or else those of the others. */
export class Hints {
  readonly signals: Readonly<Record<Subject, Signal>> = {
    log: new Signal(),
    timers: new Signal(),
    tasks: new Signal(),
  };
  /** How many batches of callers' commands this process has answered. It tells delivery when to pace itself. */
  callersCommits = 0;
  private readonly untold = new Set<Subject>();
  private stopListening: (() => void) | undefined;
  private quiet: NodeJS.Timeout | undefined;

  constructor(
    private readonly store: Store,
    private readonly catalog: Catalog,
  ) {}

  committed({ messages, records }: Commit): void {
    // Polling numbers the facts that nothing here follows.
    if (messages?.some(({ recipient, type }) => recipient !== null || this.catalog.followed.has(type)))
      this.raise('log');
    for (const { table, action } of records) {
      if (action === 'write' && table === OWN.timers) this.raise('timers');
      if (action === 'write' && table === OWN.tasks) this.raise('tasks');
    }
  }

  tellOthers(subject: Subject): void {
    this.untold.add(subject);
    if (!this.quiet) this.flush();
  }

  listen(): void {
    this.stopListening ??= this.store.listen((subject) => {
      if (Object.hasOwn(this.signals, subject)) this.signals[subject as Subject].raise();
    });
  }

  close(): void {
    this.stopListening?.();
    clearTimeout(this.quiet);
  }

  private raise(subject: Subject): void {
    if (this.stopListening) this.signals[subject].raise();
    else this.tellOthers(subject);
  }

  private flush(): void {
    this.quiet = this.untold.size > 0 ? setTimeout(() => this.flush(), NOTIFY_EVERY_MS).unref() : undefined;
    for (const subject of this.untold) this.store.notify(subject);
    this.untold.clear();
  }
}
