// A commit that changes what a live query reads says so in one more message, its notice. That travels through the outbox
// and the log, so it outlives its writer and needs no LISTEN. It holds marks alone, and none of anyone's data.
import { type Mark, Marks, type Watched, type Watchlist } from '../reads/marks.js';
import { type Cursor, OWN } from '../stores/own-tables.js';
import { fieldOf } from '../stores/page-order.js';
import { commandTopic, type Message, type Store } from '../stores/store.js';
import { type Table, tableOfBuild } from '../stores/table.js';
import { splitKey } from '../stores/tenant-keys.js';
import { cached } from '../support/objects.js';
import type { Entry } from './entry.js';
import type { Transaction } from './transaction.js';

/** No capability can have this name. */
const WATCHERS = '$watchers';
const NO_ID = '00000000-0000-0000-0000-000000000000';
/** Past this many changes to one table, a notice only says in which tenants they were. */
const MOST_LISTED = 2000;

export const NOTICE_TOPIC: string = commandTopic(WATCHERS);
export const NOTICES_KEPT_MS = 60_000;

export function isNotice({ recipient }: Message): boolean {
  return recipient === WATCHERS;
}

/** Commands are pruned by an index on their time. A notice's is in seconds, so pruning notices passes no command. */
function noticeTime(ms: number): number {
  return Math.floor(ms / 1000);
}

/** Deletes some of the notices that every watching process has had time to read, and counts them. */
export function pruneNotices(store: Store, now: number): Promise<number> {
  return store.pruneLog(new Map([[WATCHERS, Number.MAX_SAFE_INTEGER]]), noticeTime(now - NOTICES_KEPT_MS));
}

/** The values before and after; undefined if the earlier one was never loaded, or has an earlier shape. */
function versionsOf(entry: Entry): unknown[] | undefined {
  if (!entry.isLoaded) return undefined;
  const { table, stored, value } = entry;
  const isOld = table.kind === 'records' && stored?.shapeVersion !== table.shapeVersion;
  if (stored && (stored.value === undefined || isOld)) return undefined;
  return [stored?.value, value].filter((version) => version !== undefined);
}

function markChanges(all: Set<Mark>, { table, byKey, groups }: Watched, changes: readonly Entry[]): void {
  const byTenant = new Map<string | undefined, Marks>();
  const isListed = changes.length <= MOST_LISTED;
  for (const entry of changes) {
    const [key, tenant] = splitKey(table, entry.key);
    const marks = cached(byTenant, tenant, () => new Marks(table, tenant));
    if (byKey) all.add(isListed ? marks.key(key) : marks.unlistedKeys);
    if (groups.length === 0) continue;
    const versions = isListed ? versionsOf(entry) : undefined;
    if (!versions) all.add(marks.unlistedGroups);
    for (const value of versions ?? [])
      for (const group of groups) all.add(marks.group(group, (field) => fieldOf(table, { key, value }, field)));
  }
  for (const { any } of byTenant.values()) all.add(any);
}

function marksOf({ tables, viewsOfFact }: Watchlist, transaction: Transaction): Set<Mark> {
  const all = new Set<Mark>();
  for (const [table, changes] of transaction.changed) {
    const watched = table.kind === 'records' && tables.get(table.name);
    if (watched) markChanges(all, watched, changes);
  }
  // A view's rows change with its cursor. Those of a rebuild go with another cursor, and nobody reads them yet.
  for (const { key, stored, value } of transaction.changesOf(OWN.cursors) as readonly Entry<Cursor>[]) {
    const watched = tables.get(key);
    if (watched?.table.kind !== 'view') continue;
    markChanges(all, watched, transaction.changesOf(tableOfBuild(watched.table, value?.build)));
    if (stored?.value?.build !== value?.build || stored?.value?.gapEdits !== value?.gapEdits)
      all.add(new Marks(watched.table).build);
  }
  for (const { type, recipient, tenant } of transaction.messages) {
    const views: readonly Table[] = (recipient === null && viewsOfFact.get(type)) || [];
    for (const view of views) all.add(new Marks(view, tenant).facts);
  }
  return all;
}

/** Undefined for a transaction that changes nothing which is watched. */
export function noticeOf(watchlist: Watchlist, transaction: Transaction, now: number): Message | undefined {
  const marks = marksOf(watchlist, transaction);
  if (marks.size === 0) return undefined;
  return {
    id: NO_ID,
    type: '$notice',
    recipient: WATCHERS,
    shapeVersion: 1,
    payload: [...marks],
    bytes: marks.size * 11,
    at: noticeTime(now),
    scheduled: false,
    depth: 0,
    sender: '',
    causeId: NO_ID,
    causeType: '',
    rootId: NO_ID,
  };
}
