import { OWN, type PendingTask } from '../stores/own-tables.js';
import type { Message } from '../stores/store.js';
import type { Transaction } from '../transaction/transaction.js';

export function enqueueTask(transaction: Transaction, message: Message, now: number): void {
  transaction.insert(OWN.tasks, message.id, { message, attempts: 0, dueAt: now } satisfies PendingTask);
}
