import { sortKey } from './page-order.js';
import type { LoggedMessage, PageQuery, Session, Store, Stored } from './store.js';
import type { RecordTable } from './table.js';

/** How much of the log one statement looks through, and how much of it is held at once. */
export const LOG_WINDOW = 20_000;
export const BATCH_BYTES = 8 * 1024 * 1024;

const SCAN_PAGE = 200;

/** A query over one of the runtime's own tables, or over a collection in key order. */
export function ordered(table: RecordTable, by?: string, where: PageQuery['where'] = [], limit = SCAN_PAGE): PageQuery {
  return { table, where, limit, order: [...(by ? [{ field: by }] : []), { field: table.keyField }] };
}

/** Every row of a query, a page in memory at a time. */
export async function* scan(session: Session, first: PageQuery): AsyncGenerator<readonly Stored[]> {
  for (let query = first; ; ) {
    const { rows } = await session.page(query);
    const last = rows.at(-1);
    if (last) yield rows;
    if (!last || rows.length < query.limit) return;
    query = { ...query, after: sortKey(query, last) };
  }
}

export async function scanAll(session: Session, query: PageQuery): Promise<Stored[]> {
  const all: Stored[] = [];
  for await (const rows of scan(session, query)) all.push(...rows);
  return all;
}

/** The next messages of some topics, and the position up to which there are no others. */
export async function nextMessages(
  store: Store,
  topics: readonly string[],
  after: number,
  head: number,
  limit: number,
): Promise<{ messages: LoggedMessage[]; end: number }> {
  const upTo = Math.min(head, after + LOG_WINDOW);
  const messages = await store.readLog({ topics, after, upTo, limit, maxBytes: BATCH_BYTES });
  const cut = messages.length === limit || messages.reduce((sum, { bytes }) => sum + bytes, 0) >= BATCH_BYTES;
  return { messages, end: cut ? (messages.at(-1)?.position ?? upTo) : upTo };
}
