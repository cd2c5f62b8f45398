import type { Page, PageQuery, Session } from '../stores/store.js';
import { tenantIn } from '../stores/tenant-keys.js';
import type { Entry } from './entry.js';

/** One statement reads no more pages once their limits add up to this. */
const ROWS_AT_ONCE = 5000;

interface WantedPage {
  readonly query: PageQuery;
  readonly vouchers: readonly Entry[];
}

/** The pages that a transaction has read from the store, without its own changes. Those of many jobs are read together. */
export class PageCache {
  private readonly loaded = new Map<string, Page>();
  private wanted = new Map<string, WantedPage>();
  private areLarge = false;

  constructor(private readonly session: Session) {}

  get hasWanted(): boolean {
    return this.wanted.size > 0;
  }

  /**
   * The page, or undefined while it waits for a `fetch`. `vouchers` are records that change whenever the page does. They
   * are loaded before it, so a commit that finds them unchanged knows that the page is unchanged too.
   */
  get(query: PageQuery, vouchers: readonly Entry[]): Page | undefined {
    const tenant = tenantIn(query.table, query.tenant);
    const { table, where, order, after, offset, limit, count } = query;
    const key = JSON.stringify([
      table.name,
      tenant,
      where,
      order,
      after,
      offset,
      limit,
      count,
      vouchers.map(({ key }) => key),
    ]);
    const page = this.loaded.get(key);
    if (!page) this.wanted.set(key, { query, vouchers });
    return page;
  }

  forget(): void {
    this.loaded.clear();
  }

  /** Loads the wanted pages or, if they are large, only the first. The rest must then be wanted again. */
  async fetch(): Promise<{ readonly bytes: number; readonly isChecked: boolean }> {
    let rows = 0;
    const taken = [...this.wanted]
      .filter(([, { vouchers }]) => vouchers.every(({ isLoaded }) => isLoaded))
      .filter(([, { query }], at) => {
        rows += query.limit;
        return at === 0 || (rows <= ROWS_AT_ONCE && !this.areLarge);
      });
    this.wanted = new Map();
    const queries = taken.map(([, { query }]) => query);
    const together = queries.length > 1 ? await this.session.pages(queries) : undefined;
    this.areLarge ||= queries.length > 1 && !together;
    const pages = together ?? (queries[0] ? [await this.session.page(queries[0])] : []);
    let bytes = 0;
    for (const [at, page] of pages.entries()) {
      this.loaded.set(taken[at]?.[0] as string, page);
      for (const row of [...page.rows, ...page.unindexed]) bytes += row.bytes ?? 0;
    }
    return { bytes, isChecked: taken.some(([, { vouchers }]) => vouchers.length > 0) };
  }
}
