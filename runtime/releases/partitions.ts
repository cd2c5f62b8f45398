// How many partitions the database has, and whether they all are still there.
import type { Services } from '../services/services.js';
import { Refused } from '../stores/errors.js';
import { OWN } from '../stores/own-tables.js';
import { firstPage, loadOne, scan } from '../stores/scan.js';
import type { Store } from '../stores/store.js';
import type { RecordTable } from '../stores/table.js';
import { counted } from '../support/text.js';
import { transact } from '../transaction/transact.js';

const PARTITIONS = 'partitions';
const MOST_NAMED = 8;
const SEE = '"Backups" in docs/runtime.md';

export async function storedPartitions({ store }: Services): Promise<number> {
  return Number((await loadOne(store, OWN.keys, PARTITIONS))?.value ?? 1);
}

export function recordPartitions(base: Services, count: number): Promise<void> {
  return transact(base, async (transaction) => {
    if (Number((await transaction.get(OWN.keys, PARTITIONS)) ?? 1) < count)
      transaction.set(OWN.keys, PARTITIONS, String(count));
  });
}

async function hasRecords(store: Store, table: RecordTable): Promise<boolean> {
  return (await store.prepare([table], false)).length === 0 && (await firstPage(store, table, { limit: 1 })).length > 0;
}

function nameOf({ store }: Services, partition: number): string {
  return `"${store.partition(partition).schema ?? partition}"`;
}

/** A backup may have left partitions out. Made anew, they would be empty, and anyone could found their tenants again. */
export async function refuseLostPartitions(base: Services, stored: number, wanted: number): Promise<void> {
  const missing = new Set<number>();
  // A partition is counted only once a release has been recorded in it.
  for (let partition = 1; partition < stored; partition++)
    if (!(await hasRecords(base.store.partition(partition), OWN.contracts))) missing.add(partition);
  const lost = new Map<number, number>();
  for await (const rows of missing.size > 0 ? scan(base.store, OWN.tenants, { limit: 5000 }) : [])
    for (const { partition, isClosed } of rows.map(({ value }) => value))
      if (missing.has(partition) && !isClosed) lost.set(partition, (lost.get(partition) ?? 0) + 1);
  if (lost.size > 0) {
    const names = [...lost]
      .sort(([a], [b]) => a - b)
      .map(([partition, tenants]) => `${nameOf(base, partition)} (${counted(tenants, 'tenant')})`);
    const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
    throw new Refused(
      `Tenants lie in schemas that are missing or empty: ${names.slice(0, MOST_NAMED).join(', ')}${more}. Restore ` +
        `all schemas from one backup; a dump of ${nameOf(base, 0)} alone leaves the partitions out. If they are lost ` +
        `for good, see ${SEE}. Nothing was changed.`,
    );
  }
  for (let partition = stored; partition < wanted; partition++) {
    // Another process may have added the partition since it was counted.
    if ((await hasRecords(base.store.partition(partition), OWN.tenants)) && (await storedPartitions(base)) <= partition)
      throw new Refused(
        `The schema ${nameOf(base, partition)} holds tenants that ${nameOf(base, 0)} does not know. Restore all ` +
          `schemas from one backup or, to start afresh, drop them all. See ${SEE}.`,
      );
  }
}
