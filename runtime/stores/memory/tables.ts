import { cached } from '../../support/objects.js';
import { compareText } from '../../support/text.js';
import { Conflict, RulesChanged } from '../errors.js';
import { matches, slicePage } from '../page-order.js';
import {
  bytesOf,
  type Commit,
  mayPass,
  type Page,
  type PageQuery,
  type Ref,
  type Stored,
  type Versions,
} from '../store.js';
import type { RecordTable, Table } from '../table.js';

/** The place of the row that passes `maxBytes`, or -1. */
function placeOfPassing(rows: readonly Stored[], maxBytes: number): number {
  let bytes = 0;
  return rows.findIndex((row) => {
    bytes += bytesOf(row);
    return bytes >= maxBytes;
  });
}

/** For a snapshot: by table, what each record that has changed since was then. */
export type Past = Map<Map<string, Stored>, Map<string, Stored | undefined>>;

export class MemoryTables {
  private readonly tables = new Map<string, Map<string, Stored>>();
  /** By later shape version: a record's value as that version reads it. */
  private readonly upgraded = new WeakMap<Stored, Map<number, unknown>>();
  private lastVersion = 0;
  readonly tenantViews = new Set<string>();
  /** By table. */
  readonly rules = new Map<string, string>();

  /** Those of the open snapshots, in all partitions. */
  readonly pasts: Set<Past>;

  constructor(private readonly base?: MemoryTables) {
    this.pasts = base?.pasts ?? new Set();
  }

  /** The partition that has the table. */
  homeOf({ isGlobal }: Table): MemoryTables {
    return (isGlobal && this.base) || this;
  }

  has(table: Table): boolean {
    return this.homeOf(table).tables.has(table.name);
  }

  rowsOf(table: Table): Map<string, Stored> {
    if (table.kind === 'view' && table.tenancy) this.tenantViews.add(table.name);
    return cached(this.homeOf(table).tables, table.name, () => new Map());
  }

  get({ table, key }: Ref, past?: Past): Stored | undefined {
    const rows = this.rowsOf(table);
    const changed = past?.get(rows);
    return (changed?.has(key) ? changed : rows).get(key);
  }

  page(query: PageQuery, past?: Past): Page {
    const { table } = query;
    const unindexed: Stored[] = [];
    const matching: { key: string; value: unknown; stored: Stored }[] = [];
    const now = this.rowsOf(table);
    const changed = past?.get(now);
    for (const stored of (changed ? new Map([...now, ...changed]) : now).values()) {
      if (!stored) continue;
      if (query.tenant !== undefined && !stored.key.startsWith(`${query.tenant}/`)) continue;
      const otherShape = table.kind === 'records' && query.unindexed && stored.shapeVersion !== table.shapeVersion;
      const row = {
        key: stored.key,
        value: otherShape ? this.upgraded.get(stored)?.get(table.shapeVersion) : stored.value,
        stored,
      };
      if (row.value === undefined) unindexed.push(stored);
      else if (matches(query, row)) matching.push(row);
    }
    const rows = slicePage(query, matching).map(({ stored }) => stored);
    const { maxBytes = Infinity, unindexed: asked } = query;
    const last = mayPass(rows.length - 1, maxBytes) ? placeOfPassing(rows, maxBytes) : -1;
    return {
      rows: last < 0 ? rows : rows.slice(0, last + 1),
      count: query.count ? matching.length : 0,
      unindexed: unindexed
        .filter(({ key }) => asked?.after === undefined || compareText(key, asked.after) > 0)
        .sort((a, b) => compareText(a.key, b.key))
        .slice(0, asked?.limit),
      isCut: last >= 0,
    };
  }

  drop(name: string): boolean {
    this.rules.delete(name);
    return this.tables.delete(name);
  }

  index(table: RecordTable, upgraded: readonly Stored[]): void {
    for (const { key, version, value } of upgraded) {
      const stored = this.get({ table, key });
      if (stored?.version === version)
        this.upgraded.set(stored, new Map(this.upgraded.get(stored)).set(table.shapeVersion, value));
    }
  }

  apply({ records, clear, rows = [], rules }: Commit): Versions {
    const stale = records.find(
      (change) => change.action !== 'touch' && (this.get(change)?.version ?? 0) !== change.expect,
    );
    if (stale) throw new Conflict(stale);
    for (const {
      table: { name },
      action,
    } of this.rules.size > 0 ? records : [])
      if (action !== 'check' && (this.rules.get(name) ?? '') !== (rules?.get(name)?.text ?? ''))
        throw new RulesChanged();
    const version = ++(this.base ?? this).lastVersion;
    for (const { table, key, action, value } of records) {
      if (action === 'write') this.put(table, key, { key, version, shapeVersion: table.shapeVersion, value });
      if (action === 'touch')
        this.put(table, key, { key, shapeVersion: 1, value, ...this.get({ table, key }), version });
      if (action === 'remove') this.put(table, key, undefined);
    }
    for (const row of clear ? this.rowsOf(clear.table).values() : [])
      if (clear && matches(clear, row)) this.put(clear.table, row.key, undefined);
    for (const { table, key, row } of rows) {
      if (row === null) this.put(table, key, undefined);
      else this.put(table, key, { key, version: 0, shapeVersion: 1, value: row });
    }
    return new Map(records.map(({ table }) => [table, version]));
  }

  private put(table: Table, key: string, stored: Stored | undefined): void {
    const rows = this.rowsOf(table);
    for (const past of this.pasts) {
      const changed = cached(past, rows, () => new Map());
      if (!changed.has(key)) changed.set(key, rows.get(key));
    }
    if (stored) rows.set(key, stored);
    else rows.delete(key);
  }
}
