// Removes all of a tenant's own data. Every step may be repeated, so a second call finishes what a killed one began.
import type { EraseProgress } from '../api/runtime.js';
import type { Delivery } from '../delivery/delivery.js';
import { splitSubject } from '../releases/contract.js';
import type { Services } from '../services/services.js';
import { clearRows } from '../stores/clear.js';
import { type Cursor, inBase, OWN } from '../stores/own-tables.js';
import { LOG_WINDOW, readAll, scan } from '../stores/scan.js';
import { bareTable, type RecordTable, type Table } from '../stores/table.js';
import { keysUnder } from '../stores/tenant-keys.js';
import { FENCE, tenantKey } from '../tenants/directory.js';
import { transact } from '../transaction/transact.js';
import { handOver, stoppedErasing } from './hand-over.js';

/** A tenant that is still open can make work without end, so its chains of messages are followed only so far. */
const ROUNDS_WHILE_OPEN = 10;

/** Reports a step that found something to remove, and stops at `stop`. */
type Step = (table: string) => void;

/** The tables of tenants' collections, those that are retired too. */
export async function tenantCollections({ store }: Services): Promise<string[]> {
  const subjects = [...(await readAll(store, OWN.shapes))].filter(([, shapes]) =>
    shapes.some(({ perTenant }) => perTenant),
  );
  return subjects
    .map(([subject]) => splitSubject(subject))
    .flatMap(({ kind, name }) => (kind === 'collection' ? [name] : []));
}

/** In one commit with the fence, so that no decision for the tenant can commit afterwards. */
function close(home: Services, name: string, isErased: boolean): Promise<void> {
  const { partition } = home;
  return transact(home, async (transaction) => {
    for (const table of partition === 0 ? [OWN.tenants] : [OWN.tenants, inBase(OWN.tenants)])
      transaction.set(table, tenantKey(home, name), { ...(!isErased && { name }), partition, isClosed: true });
    transaction.entry(OWN.rules, FENCE).touch = {};
  });
}

/** Rewrites the records for which `without` gives another value, or removes them for undefined. */
async function rewrite<Value>(
  services: Services,
  table: RecordTable<Value>,
  step: Step,
  without: (value: Value) => Value | undefined,
): Promise<void> {
  for await (const rows of scan(services.store, table, { limit: 1000 })) {
    const keys = rows.filter(({ value }) => without(value) !== value).map(({ key }) => key);
    if (keys.length === 0) continue;
    await transact(services, async (transaction) => {
      transaction.wantAll(table, keys);
      for (const key of keys) {
        const value = await transaction.get(table, key);
        if (value !== undefined) transaction.set(table, key, without(value));
      }
    });
    step(table.name);
  }
}

/** In the order in which a message travels, so that one on its way is met again further on. The log is cleared up to `head`. */
async function removeMessages(services: Services, tenant: string, head: number, step: Step): Promise<void> {
  const { store } = services;
  const unlessOurs = <Value extends { readonly message: { readonly tenant?: string | undefined } }>(
    value: Value,
  ): Value | undefined => (value.message.tenant === tenant ? undefined : value);
  await rewrite(services, OWN.tasks, step, unlessOurs);
  for (let after = 0; after < head; after += LOG_WINDOW)
    if ((await store.eraseFromLog(tenant, after, Math.min(head, after + LOG_WINDOW))) > 0) step('atlas$log');
  // A run that read its messages before they went must not commit, and fails on its cursor's version.
  const cursors = await readAll(store, OWN.cursors);
  for (const [key, value] of cursors)
    await store.commit({ records: [{ table: OWN.cursors, key, expect: 0, action: 'touch', value }] });
  for (const table of [OWN.letters, OWN.discarded]) await rewrite(services, table, step, unlessOurs);
  await rewrite(services, OWN.held, step, (held) => {
    const messages = held.messages.filter(unlessOurs);
    return messages.length === held.messages.length ? held : { ...held, messages };
  });
}

async function removeRecords(services: Services, tenant: string, step: Step): Promise<void> {
  const { store } = services;
  const views = await store.tenantViews();
  const tables: Table[] = [
    ...(await tenantCollections(services)).map((name) => bareTable(name, 'records')),
    ...views.map((name) => bareTable(name, 'view')),
    OWN.receipts,
    OWN.sealedResults,
  ];
  const folders = tables.map((table): [Table, string] => [table, tenant]);
  for (const id of (await readAll(store, OWN.rules)).keys())
    folders.push([OWN.claims, `${id}/${tenant}`], [OWN.claims, `${id}/~${tenant}`], [OWN.prefixes, `${id}/${tenant}`]);
  for (const [table, folder] of folders)
    for await (const _ of clearRows(store, table, keysUnder(folder))) step(table.name);

  const withoutGaps = (cursor: Cursor): Cursor => {
    const { gaps = [], gapEdits = 0 } = cursor;
    const kept = gaps === 'all' ? gaps : gaps.filter(({ key }) => !key.startsWith(`${tenant}/`));
    return kept.length === gaps.length
      ? cursor
      : { ...cursor, gaps: kept.length > 0 ? kept : undefined, gapEdits: gapEdits + 1 };
  };
  await transact(services, async (transaction) => {
    transaction.wantAll(OWN.cursors, views);
    for (const key of views) {
      const cursor = await transaction.get(OWN.cursors, key);
      if (cursor && withoutGaps(cursor) !== cursor) transaction.set(OWN.cursors, key, withoutGaps(cursor));
    }
  });
}

/** The base holds what the tenant sent to global capabilities, or they to it. */
export async function eraseTenant(
  base: Delivery,
  own: Delivery,
  { name: tenant, isClosed }: { readonly name: string; readonly isClosed?: true },
  onProgress?: (progress: EraseProgress) => void,
): Promise<void> {
  const [home, deliveries] = [own.services, [...new Set([own, base])]];
  // So a refusal mostly finds the tenant still whole and open.
  if (!isClosed) await handOver(deliveries, tenant, ROUNDS_WHILE_OPEN);
  await close(home, tenant, false);
  let steps = 0;
  const step: Step = (table) => {
    steps++;
    onProgress?.({ table, steps });
    if (home.stopping.aborted) throw stoppedErasing();
  };
  // Delivery that was under way may have moved something to a place that had been cleared, so it ends with a pass that finds nothing.
  for (let before = -1; before < steps; ) {
    before = steps;
    for (const { services } of deliveries)
      await rewrite(services, OWN.timers, step, (timer) => (timer.tenant === tenant ? undefined : timer));
    const heads = await handOver(deliveries, tenant);
    for (const [at, { services }] of deliveries.entries()) await removeMessages(services, tenant, heads[at] ?? 0, step);
    await removeRecords(home, tenant, step);
  }
  await close(home, tenant, true);
}
