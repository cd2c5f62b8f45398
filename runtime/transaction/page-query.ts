// From a page as the spec declares it to the store's query, and the opaque `next` between two pages.
import { invalidInput, storeRejected } from '../decide/failure.js';
import { operandValue, type Scope, tooMany, valueAt } from '../decide/keys.js';
import { LIMITS } from '../limits.js';
import type { Filter, PageRead, Path, Scalar } from '../registry.js';
import { withKey } from '../stores/indexes.js';
import { sortKey } from '../stores/page-order.js';
import type { Condition, PageQuery, Stored } from '../stores/store.js';
import { type Column, columnOf, type Table } from '../stores/table.js';
import { sha256, unstorable } from '../support/text.js';

/** A page whose `limit` is a path that yields null. */
const DEFAULT_LIMIT = 50;

function conditionsOf({ field, is, to }: Filter, read: PageRead, scope: Scope): Condition[] {
  const given = operandValue(to, scope);
  if (given === null && 'path' in to && to.optional) return [];
  const values = (Array.isArray(given) ? given : [given]) as Scalar[];
  if (values.length > LIMITS.keysPerRead) throw tooMany('path' in to ? [to.path] : [], `the page ${read.name}`);
  for (const value of values) {
    const sqlState = typeof value === 'string' && unstorable(value);
    if (sqlState) throw storeRejected(sqlState, `the filter on ${field} of the page ${read.name}`);
  }
  return [is === 'in' ? { field, is, values } : { field, is, value: given as Scalar }];
}

/** Ties a cursor to the source and order that gave it. */
function signature({ source, order }: PageRead): string {
  return sha256(JSON.stringify([source, order.map(({ field, descending }) => [field, !descending])])).slice(0, 8);
}

function suits({ type, nullable, optional }: Column, value: unknown): boolean {
  if (value === null) return nullable || optional;
  if (type === 'text') return typeof value === 'string' && !unstorable(value);
  return type === 'boolean' ? typeof value === 'boolean' : Number.isFinite(value);
}

function decodeCursor(read: PageRead, path: Path, columns: readonly Column[], cursor: unknown): Scalar[] {
  try {
    const [signed, ...values] = JSON.parse(Buffer.from(String(cursor), 'base64url').toString());
    const fits = values.length === columns.length && columns.every((column, at) => suits(column, values[at]));
    if (fits && signed === signature(read) && encode(read, values) === cursor) return values;
  } catch {
    // Refused below, as any other text is.
  }
  throw invalidInput([{ path: path.slice(1).join('.'), message: 'is not a `next` that this page gave' }]);
}

function encode(read: PageRead, values: readonly Scalar[]): string {
  return Buffer.from(JSON.stringify([signature(read), ...values])).toString('base64url');
}

export function cursorAfter(read: PageRead, query: PageQuery, last: Stored): string {
  return encode(read, sortKey(query, last));
}

export function pageQuery(read: PageRead, table: Table, scope: Scope): PageQuery {
  const amount = (given: number | Path | undefined): number | null =>
    typeof given === 'object' ? (valueAt(given, scope) as number | null) : (given ?? null);
  const full = withKey(read.order, table.keyField);
  const order = full.slice(0, full.findIndex(({ field }) => field === table.keyField) + 1);
  const cursor = read.after ? valueAt(read.after, scope) : null;
  const columns = order.map(({ field }) => columnOf(table, field));
  return {
    table,
    where: read.where.flatMap((filter) => conditionsOf(filter, read, scope)),
    order,
    after: read.after && cursor !== null ? decodeCursor(read, read.after, columns, cursor) : undefined,
    offset: amount(read.offset) ?? 0,
    limit: amount(read.limit) ?? DEFAULT_LIMIT,
    count: read.count ?? false,
  };
}
