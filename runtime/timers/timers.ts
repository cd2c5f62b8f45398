import type { Services } from '../services/services.js';
import { Conflict } from '../stores/errors.js';
import { OWN } from '../stores/own-tables.js';
import { firstPage } from '../stores/scan.js';
import type { Commit } from '../stores/store.js';

export async function nextTimerAt({ store }: Services): Promise<number> {
  const [next] = await firstPage(store, OWN.timers, { by: 'at', limit: 1 });
  return next?.value.at ?? Infinity;
}

/** Moves the earliest timers that are due into the outbox, in (`at`, id) order. */
export async function releaseTimers({ store, hints, clock }: Services, limit: number): Promise<void> {
  const due = await firstPage(store, OWN.timers, {
    by: 'at',
    where: { field: 'at', is: 'lte', value: clock() },
    limit,
  });
  if (due.length === 0) return;
  const commit: Commit = {
    records: due.map(({ key, version }) => ({ table: OWN.timers, key, expect: version, action: 'remove' })),
    messages: due.map(({ value }) => value),
  };
  try {
    await store.commit(commit);
    hints.committed(commit);
  } catch (error) {
    // Another process was quicker.
    if (!(error instanceof Conflict)) throw error;
  }
}
