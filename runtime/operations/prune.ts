import { chainLetterId } from '../jobs/letters.js';
import { SEALED_FOR_MS } from '../jobs/receipts.js';
import { isAhead, type Services } from '../services/services.js';
import { OWN } from '../stores/own-tables.js';
import { loadOne, readAll, scan } from '../stores/scan.js';
import { type RecordChange, recipientOf, type Stored } from '../stores/store.js';
import type { RecordTable } from '../stores/table.js';
import { pruneNotices } from '../transaction/notices.js';
import { commitUnlessChanged } from '../transaction/retry.js';

const PRUNED_AT_ONCE = 1000;
const DAY_MS = 24 * 60 * 60 * 1000;

/** If one of them is in use again, or another process is pruning too, the next round takes what is left. */
function remove({ store }: Services, table: RecordTable, rows: readonly Stored[]): Promise<boolean> {
  return commitUnlessChanged(
    store,
    rows.map(({ key, version }) => ({ table, key, expect: version, action: 'remove' })),
  );
}

/** A sensitive result that was sealed by a clock that ran ahead would be kept until the time that it showed. */
async function shortenSealed(services: Services): Promise<void> {
  const { store } = services;
  const table = OWN.sealedResults;
  const expiresAt = services.clock() + SEALED_FOR_MS;
  const where = {
    field: 'expiresAt',
    is: 'gt',
    value: Math.max(expiresAt, services.storeTime() + SEALED_FOR_MS),
  } as const;
  let results = 0;
  for await (const rows of scan(store, table, { by: 'expiresAt', where })) {
    const records = rows
      .filter(({ value }) => isAhead(services, value.expiresAt - SEALED_FOR_MS))
      .map(
        ({ key, version, value }): RecordChange => ({
          table,
          key,
          expect: version,
          action: 'write',
          value: { ...value, expiresAt },
        }),
      );
    if (await commitUnlessChanged(store, records)) results += records.length;
  }
  const message = 'a clock that ran ahead had sealed results for too long, and they now expire in ten minutes';
  if (results > 0) services.log({ level: 'warn', message, details: { results } });
}

/** Forgets the chains that have long been quiet, with the messages that are held behind a discarded letter. */
async function pruneChains(services: Services, before: number): Promise<void> {
  const { store, stopping } = services;
  for await (const rows of scan(store, OWN.chains, { by: 'at', where: { field: 'at', is: 'lt', value: before } })) {
    const letters = await store.load(rows.map(({ key }) => ({ table: OWN.letters, key: chainLetterId(key) })));
    const ended = rows.filter((_, at) => !letters[at]);
    for (const { key } of ended) {
      if (!(await loadOne(store, OWN.discarded, chainLetterId(key)))) continue;
      for await (const held of scan(store, OWN.held, { where: { field: 'chain', is: 'eq', value: key }, limit: 4 }))
        if (stopping.aborted || !(await remove(services, OWN.held, held))) return;
    }
    await remove(services, OWN.chains, ended);
  }
}

/**
 * Facts are never pruned, since views are rebuilt from them. A task's record goes when the task ends. Nothing that is
 * deleted comes back, so unless it is given a time, it goes by whichever clock is furthest behind.
 */
export async function prune(
  services: Services,
  now: number = Math.min(services.clock(), services.storeTime(), Date.now()),
): Promise<void> {
  const { store, stopping } = services;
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
  const old = { field: 'at', is: 'lt', value: now - services.retentionMs } as const;
  for await (const rows of scan(store, OWN.rejections, { by: 'at', where: old, limit: PRUNED_AT_ONCE })) {
    if (stopping.aborted) return;
    await remove(services, OWN.rejections, rows);
  }
  await shortenSealed(services);
  await pruneChains(services, now - services.retentionMs);
  const longGone = services.storeTime() - DAY_MS;
  for await (const rows of scan(store, OWN.processes)) {
    await remove(
      services,
      OWN.processes,
      rows.filter(({ value }) => value.seenAt < longGone),
    );
  }
  while (!stopping.aborted && (await pruneNotices(store, services.storeTime())) > 0);
  const delivered = new Map<string, number>();
  for (const [key, { position }] of await readAll(store, OWN.cursors)) {
    const capability = recipientOf(key);
    if (capability) delivered.set(capability, position);
  }
  while (!stopping.aborted && (await store.pruneLog(delivered, Math.floor(now - services.retentionMs))) > 0);
}
