import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../context.js';
import { Conflict } from '../stores/errors.js';
import type { Ref, Session } from '../stores/store.js';
import type { RecordTable } from '../stores/table.js';
import { backoffMs } from '../support/waiting.js';
import { Transaction } from './transaction.js';

/** Sees each conflict, counted from 1, before the work is run again. It throws to give up. */
export type OnConflict = (conflict: Conflict, conflicts: number) => void;

export function giveUpAtOnce(conflict: Conflict): never {
  throw conflict;
}

/**
 * Runs `work` and commits what it leaves in the transaction. The first run takes no lock. After a conflict it locks
 * what the earlier runs touched and only then reads, so that it gets through beside a record that never rests.
 */
export async function transact<T>(
  context: Context,
  work: (transaction: Transaction) => Promise<T>,
  onConflict: OnConflict = (conflict, conflicts) => conflicts < context.retry.attempts + 10 || giveUpAtOnce(conflict),
): Promise<T> {
  const locks = new Map<string, Ref<RecordTable>>();
  for (let conflicts = 1; ; conflicts++) {
    let transaction: Transaction | undefined;
    const run = async (session: Session) => {
      transaction = new Transaction(session);
      for (const { table, key } of locks.values()) transaction.want(transaction.entry(table, key));
      const result = await work(transaction);
      return { result, commit: await transaction.commit() };
    };
    try {
      const { result, commit } = await (locks.size > 0
        ? context.store.locked([...locks.values()], run)
        : run(context.store));
      if (commit) context.hints.committed(commit);
      return result;
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
      onConflict(error, conflicts);
      for (const { table, key } of transaction?.footprint ?? []) locks.set(`${table.name}/${key}`, { table, key });
      // The first time, waiting for the locks is backoff enough.
      if (conflicts > 1) await sleep(backoffMs(context.retry, conflicts - 1));
    }
  }
}
