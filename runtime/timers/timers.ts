import type { Services } from '../services/services.js';
import { Conflict } from '../stores/errors.js';
import { OWN } from '../stores/own-tables.js';
import { BATCH_BYTES, ordered } from '../stores/scan.js';
import type { Message, Stored } from '../stores/store.js';
import { giveUpAtOnce, transact } from '../transaction/transact.js';

export async function nextTimerAt({ store }: Services): Promise<number> {
  const { rows } = await store.page(ordered(OWN.timers, 'at', [], 1));
  return (rows[0]?.value as Message | undefined)?.at ?? Infinity;
}

/** Moves the earliest timers that are due into the outbox, in (`at`, id) order. */
export async function releaseTimers(services: Services, limit: number): Promise<void> {
  const { rows } = await services.store.page(
    ordered(OWN.timers, 'at', [{ field: 'at', is: 'lte', value: services.clock() }], limit),
  );
  let bytes = 0;
  const due = rows.filter((stored: Stored, at) => {
    bytes += (stored.value as Message).bytes;
    return at === 0 || bytes <= BATCH_BYTES;
  });
  try {
    await transact(
      services,
      async (transaction) => {
        for (const stored of due) {
          transaction.assume(OWN.timers, stored.key, stored);
          transaction.set(OWN.timers, stored.key, undefined);
          transaction.messages.push(stored.value as Message);
        }
      },
      { onConflict: giveUpAtOnce },
    );
  } catch (error) {
    // Another process was quicker.
    if (!(error instanceof Conflict)) throw error;
  }
}
