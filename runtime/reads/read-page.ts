import type { Collection } from '../decide/catalog.js';
import { Failure } from '../decide/failure.js';
import type { Secrets } from '../decide/secrets.js';
import { readStored } from '../decide/upgrade.js';
import type { PageRead } from '../spec/registry.js';
import { fitsIndexes } from '../stores/indexes.js';
import { matches, slicePage } from '../stores/page-order.js';
import type { Page, PageQuery, Session, Stored } from '../stores/store.js';
import type { DatabaseSecret } from '../support/secret.js';
import { cursorAfter } from './page-query.js';

/** So many records of an earlier shape are merged into a page here; more than that are indexed first. */
const MERGED_AT_MOST = 200;

export interface PageValue {
  readonly items: readonly unknown[];
  readonly next: string | null;
  readonly keys?: readonly string[];
  readonly count?: number;
}

/**
 * An index covers the current shape alone. Records of earlier shapes are never rewritten for its sake, since old
 * processes and a rollback still need them: their upgraded values are indexed beside them, or merged in here.
 */
async function pageAcrossUpgrades(
  session: Session,
  { table, lineage }: Collection,
  query: PageQuery,
  secrets: Secrets,
): Promise<Omit<Page, 'unindexed'>> {
  const upgrade = (stored: Stored): Stored => {
    return { ...stored, value: readStored(lineage, stored.shapeVersion, stored.value, 'exact', secrets) };
  };
  if (query.where.length === 0 && query.order.length === 1) {
    const page = await session.page(query);
    return { ...page, rows: page.rows.map(upgrade) };
  }
  // Merged records may fall before the offset, so it is applied here.
  const { offset = 0 } = query;
  const merging = offset > 0 && table.shapeVersion > 1;
  const asked = { ...query, unindexed: MERGED_AT_MOST + 1, ...(merging && { offset: 0, limit: offset + query.limit }) };
  for (;;) {
    const page = await session.page(asked);
    const unindexed = page.unindexed.map(upgrade);
    if (unindexed.length <= MERGED_AT_MOST) {
      const merged = unindexed.filter((stored) => matches(query, stored));
      const rows = slicePage({ ...query, offset: merging ? offset : 0 }, [...page.rows.map(upgrade), ...merged]);
      return { rows, count: page.count + merged.length };
    }
    const indexable = unindexed.filter(({ key, value }) => fitsIndexes(table.indexes, key, value));
    if (indexable.length === 0)
      throw new Failure('record-unreadable', `upgraded records of ${lineage.name} are too long for its indexes`);
    await session.index(table, indexable);
  }
}

export async function readPage(
  session: Session,
  secret: DatabaseSecret,
  read: PageRead,
  query: PageQuery,
  collection: Collection | undefined,
  secrets: Secrets,
): Promise<PageValue> {
  // One row more says whether there is a next page.
  const peeking = { ...query, limit: query.limit + 1 };
  const { rows, count } = await (collection
    ? pageAcrossUpgrades(session, collection, peeking, secrets)
    : session.page(peeking));
  const shown = rows.slice(0, query.limit);
  const last = shown.at(-1);
  return {
    items: shown.map(({ value }) => value),
    next: last && rows.length > shown.length ? cursorAfter(secret, read, query, last) : null,
    ...(collection && { keys: shown.map(({ key }) => key) }),
    ...(read.count && { count }),
  };
}
