import type { Collection } from '../decide/catalog.js';
import { Failure } from '../decide/failure.js';
import type { Secrets } from '../decide/secrets.js';
import { readStored } from '../decide/upgrade.js';
import { LIMITS } from '../spec/limits.js';
import type { PageRead } from '../spec/registry.js';
import { matches, slicePage } from '../stores/page-order.js';
import type { Page, PageQuery, Session, Stored } from '../stores/store.js';
import type { DatabaseSecret } from '../support/secret.js';
import { indexUpgraded } from './backfill.js';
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
  collection: Collection,
  query: PageQuery,
  secrets: Secrets,
): Promise<Omit<Page, 'unindexed'>> {
  const { lineage } = collection;
  const upgrade = ({ key, version, shapeVersion, value }: Stored): Stored => {
    return { key, version, shapeVersion, value: readStored(lineage, shapeVersion, value, 'drop', secrets) };
  };
  if (query.where.length === 0 && query.order.length === 1) {
    const page = await session.page(query);
    return { ...page, rows: page.rows.map(upgrade) };
  }
  // Merged records may fall before the offset, so where there are any it is applied here.
  const { offset = 0 } = query;
  const unindexed = { limit: MERGED_AT_MOST + 1 };
  for (let mergesFirst = false; ; ) {
    const page = await session.page({
      ...query,
      unindexed,
      ...(mergesFirst && { offset: 0, limit: offset + query.limit }),
    });
    if (page.unindexed.length > MERGED_AT_MOST || (page.isCut && page.unindexed.length > 0)) {
      if ((await indexUpgraded(session, collection, page.unindexed)) === 0) {
        for (const stored of page.unindexed) upgrade(stored);
        throw new Failure('record-unreadable', `upgraded records of ${lineage.name} cannot be put in its indexes`);
      }
      continue;
    }
    const merged = page.unindexed.map(upgrade).filter((stored) => matches(query, stored));
    if (merged.length > 0 && offset > 0 && !mergesFirst) {
      mergesFirst = true;
      continue;
    }
    const rows = slicePage({ ...query, offset: mergesFirst ? offset : 0 }, [...page.rows.map(upgrade), ...merged]);
    return { rows, count: page.count + merged.length, isCut: page.isCut };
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
  const peeking = { ...query, limit: query.limit + 1, maxBytes: LIMITS.pageBytes };
  const { rows, count, isCut } = await (collection
    ? pageAcrossUpgrades(session, collection, peeking, secrets)
    : session.page(peeking));
  const shown = rows.slice(0, query.limit);
  // Where the spec has no `after`, a short page would be taken for all that there is.
  if (isCut && shown.length < query.limit && !read.after) {
    const cure = 'lower its `limit`, or give it `after`, so that it may end early';
    throw new Failure('decide-failed', `the page ${read.name} holds more than ${LIMITS.pageBytes} bytes; ${cure}`);
  }
  const last = shown.at(-1);
  return {
    items: shown.map(({ value }) => value),
    next: last && (isCut || rows.length > shown.length) ? cursorAfter(secret, read, query, last) : null,
    ...(collection && { keys: shown.map(({ key }) => key) }),
    ...(read.count && { count }),
  };
}
