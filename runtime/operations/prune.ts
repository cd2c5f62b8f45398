import type { Services } from '../services/services.js';
import { Conflict } from '../stores/errors.js';
import { OWN } from '../stores/own-tables.js';
import { readAll, scan } from '../stores/scan.js';
import { recipientOf, type Stored } from '../stores/store.js';
import type { RecordTable } from '../stores/table.js';

const PRUNED_AT_ONCE = 1000;
const DAY_MS = 24 * 60 * 60 * 1000;

async function remove({ store }: Services, table: RecordTable, rows: readonly Stored[]): Promise<void> {
  try {
    if (rows.length > 0)
      await store.commit({
        records: rows.map(({ key, version }) => ({ table, key, expect: version, action: 'remove' })),
      });
  } catch (error) {
    // One of them is in use again, or another process is pruning too. The next round takes what is left.
    if (!(error instanceof Conflict)) throw error;
  }
}

/** Facts are never pruned, since views are rebuilt from them. A task's record goes when the task ends. */
export async function prune(services: Services): Promise<void> {
  const { store, stopping } = services;
  const now = services.clock();
  const where = { field: 'expiresAt', is: 'lte', value: now } as const;
  for (const table of [OWN.sealedResults, OWN.receipts]) {
    for await (const rows of scan<{ expiresAt: number }>(store, table, {
      by: 'expiresAt',
      where,
      limit: PRUNED_AT_ONCE,
    })) {
      if (stopping.aborted) return;
      await remove(services, table, rows);
    }
  }
  const longGone = services.storeTime() - DAY_MS;
  for await (const rows of scan(store, OWN.processes)) {
    await remove(
      services,
      OWN.processes,
      rows.filter(({ value }) => value.seenAt < longGone),
    );
  }
  const delivered = new Map<string, number>();
  for (const [key, { position }] of await readAll(store, OWN.cursors)) {
    const capability = recipientOf(key);
    if (capability) delivered.set(capability, position);
  }
  while (!stopping.aborted && (await store.pruneLog(delivered, Math.floor(now - services.retentionMs))) > 0);
}
