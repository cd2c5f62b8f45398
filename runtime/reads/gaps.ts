// The rows of a view that lack a fact, because its projection failed. A read that could show one of them is refused.
import { Failure } from '../decide/failure.js';
import type { Cursor, Gap } from '../stores/own-tables.js';
import { matches } from '../stores/page-order.js';
import type { PageQuery } from '../stores/store.js';
import { columnOf, type ViewTable } from '../stores/table.js';
import { cached, type Fields } from '../support/objects.js';

/** Gaps are kept in the view's cursor, which every run rewrites. Past this size as JSON, the whole view counts as one. */
const MOST_CHARACTERS = 64 * 1024;

/** Collects the gaps that one run of facts leaves. */
export class GapLog {
  private readonly byKey: Map<string, Gap>;
  private isEverywhere: boolean;
  private changed = false;

  constructor(private readonly cursor: Cursor) {
    const { gaps = [] } = cursor;
    this.isEverywhere = gaps === 'all';
    this.byKey = new Map(gaps === 'all' ? [] : gaps.map((gap) => [gap.key, gap]));
  }

  /** `versions` are what the row was and what it should have become, if that is known. */
  add(key: string, versions?: readonly Fields[]): void {
    this.byKey.set(key, this.byKey.has(key) ? { key } : { key, versions });
    this.changed = true;
  }

  /** For a fact of which not even the rows are known. */
  addEverywhere(): void {
    this.isEverywhere = this.changed = true;
  }

  /** A later fact was projected onto the row. If the row has a gap, nobody knows any more what it should hold. */
  noteProjected(key: string): void {
    if (this.byKey.get(key)?.versions) this.add(key);
  }

  /** The cursor's fields that change. */
  get changes(): Partial<Cursor> {
    if (!this.changed) return {};
    const gaps = [...this.byKey.values()];
    const isAll = this.isEverywhere || JSON.stringify(gaps).length > MOST_CHARACTERS;
    return { gaps: isAll ? 'all' : gaps, gapEdits: (this.cursor.gapEdits ?? 0) + 1 };
  }
}

function incomplete(view: string): Failure {
  const mend = `mend the cause that its dead letter names, then deploy or run \`atlas rebuild ${view}\``;
  return new Failure('view-incomplete', `the view ${view} lacks a fact that this read could show; ${mend}`);
}

const keysOfGaps = new WeakMap<readonly Gap[], ReadonlySet<string>>();

export function refuseRowInGap({ gaps }: Cursor, view: string, key: string): void {
  if (gaps === 'all' || (gaps && cached(keysOfGaps, gaps, () => new Set(gaps.map((gap) => gap.key))).has(key)))
    throw incomplete(view);
}

export function refusePageOverGap({ gaps = [] }: Cursor, view: string, table: ViewTable, query: PageQuery): void {
  const couldShow = ({ key, versions = [{}] }: Gap): boolean =>
    versions.some((fields) => {
      const value = { ...fields, [table.keyField]: columnOf(table, table.keyField).type === 'int' ? Number(key) : key };
      return matches(
        { ...query, where: query.where.filter(({ field }) => Object.hasOwn(value, field)) },
        { key, value },
      );
    });
  if (gaps === 'all' || gaps.some(couldShow)) throw incomplete(view);
}
