import { OWN } from '../stores/own-tables.js';
import type { Message } from '../stores/store.js';
import type { Transaction } from '../transaction/transaction.js';

/** A task that has not ended. It is kept under its message's id, which is also the `id` of every attempt. */
export interface PendingTask {
  readonly message: Message;
  /** Counted when an attempt is claimed, so that one which kills its process is used up too. */
  readonly attempts: number;
  /** When the next attempt may start: after a backoff, or once the lease of a running one has lapsed. */
  readonly dueAt: number;
  /** Lets a process whose claim got no answer see whether the claim is its own. */
  readonly claim?: string;
}

export function enqueueTask(transaction: Transaction, message: Message, now: number): void {
  transaction.insert(OWN.tasks, message.id, { message, attempts: 0, dueAt: now } satisfies PendingTask);
}
