import { LIMITS } from '../../spec/limits.js';
import type { Ordering, Scalar } from '../../spec/registry.js';
import { groupBy } from '../../support/objects.js';
import { servingIndex, withKey } from '../indexes.js';
import { type Condition, LOAD_BYTES, mayPass, type Page, type PageQuery, type Stored } from '../store.js';
import { columnOf, lastField, type Table } from '../table.js';
import { confined, keysUnder } from '../tenant-keys.js';
import type { Connection, Row } from './driver.js';
import { selectStored, toStored, upToBytes } from './rows.js';
import { comparedAs, fieldExpression, Parameters, qualifiedFor, unindexedPredicate, type Value } from './sql.js';

const OPERATORS = { eq: '=', gt: '>', gte: '>=', lt: '<', lte: '<=' } as const;
const MOST_ALTERNATIVES = 32;

function typeFor(table: Table, field: string, values: readonly Scalar[]): string {
  const type = comparedAs(table, field);
  return type === 'bigint' && !values.every(Number.isSafeInteger) ? 'double precision' : type;
}

export function conditionSql(table: Table, condition: Condition, parameters: Parameters): string {
  const field = fieldExpression(table, condition.field);
  if (condition.is === 'in') {
    const values = condition.values.filter((value) => value !== null);
    const any = `${field} = ANY (${parameters.list(values, typeFor(table, condition.field, values))})`;
    return values.length < condition.values.length ? `(${any} OR ${field} IS NULL)` : any;
  }
  const { is, value } = condition;
  if (value === null) return is === 'eq' ? `${field} IS NULL` : 'false';
  return `${field} ${OPERATORS[is]} ${parameters.add(value, typeFor(table, condition.field, [value]))}`;
}

/** The rows past a cursor, as disjoint ranges of the index. A row comparison would lose nulls and mixed directions. */
function rangesAfter({ table, order, after }: PageQuery, parameters: Parameters): string[][] {
  if (!after) return [[]];
  const ranges: string[][] = [];
  const tied: string[] = [];
  for (const [at, { field, descending }] of order.entries()) {
    const value = after[at] ?? null;
    const { nullable, optional } = columnOf(table, field);
    const expression = fieldExpression(table, field);
    if (value !== null)
      ranges.push([...tied, conditionSql(table, { field, is: descending ? 'lt' : 'gt', value }, parameters)]);
    if (value === null && descending) ranges.push([...tied, `${expression} IS NOT NULL`]);
    if (value !== null && !descending && (nullable || optional)) ranges.push([...tied, `${expression} IS NULL`]);
    if (at < order.length - 1) tied.push(conditionSql(table, { field, is: 'eq', value }, parameters));
  }
  return ranges;
}

/** The planner does not see that `IS NULL` fixes a field, so it takes the index's order only if that field is named. */
function fixedByNull({ table, where, order }: PageQuery): Ordering[] {
  const equalities = where.filter((condition) => condition.is === 'eq');
  const nulls = equalities
    .filter((condition) => 'value' in condition && condition.value === null)
    .map(({ field }) => field);
  if (nulls.length === 0) return [];
  const declared = servingIndex(
    table.indexes,
    equalities.map(({ field }) => field),
    order,
    lastField(table),
  );
  const index = withKey(declared ?? [], lastField(table));
  const last = order.at(-1);
  const backwards = !last?.descending !== !index.find(({ field }) => field === last?.field)?.descending;
  return index
    .filter(({ field }) => nulls.includes(field))
    .map(({ field, descending }) => ({ field, descending: !descending === backwards }));
}

/** A short `in` becomes one equality for each value, so that each reads a page of its index and not all of its matches. */
function alternativesOf(where: readonly Condition[]): Condition[][] {
  let alternatives: Condition[][] = [[]];
  for (const condition of where) {
    const values = condition.is === 'in' ? [...new Set(condition.values)] : [];
    const split = values.length > 0 && values.length * alternatives.length <= MOST_ALTERNATIVES;
    const choices = split
      ? values.map((value): Condition => ({ field: condition.field, is: 'eq', value }))
      : [condition];
    alternatives = alternatives.flatMap((chosen) => choices.map((choice) => [...chosen, choice]));
  }
  return alternatives;
}

export function pageStatement(
  schema: string,
  query: PageQuery,
  parameters: Parameters = new Parameters(),
): { text: string; values: Value[] } {
  const { table, order, limit, offset = 0, maxBytes = Infinity } = query;
  const from = `${qualifiedFor(schema, table)} "atlas$row"`;
  const unindexed = table.kind === 'records' && query.unindexed ? unindexedPredicate(table) : undefined;
  const filter = (where: readonly Condition[]): string =>
    [
      unindexed ? `NOT (${unindexed})` : 'true',
      ...where.map((condition) => conditionSql(table, condition, parameters)),
    ].join(' AND ');
  const direction = ({ descending }: Ordering): string => (descending ? ' DESC' : '');

  const sortKeys = order.map(({ field }, at) => `${fieldExpression(table, field)} AS "atlas$${at}"`).join(', ');
  const sorting = order.map((ordering, at) => `"atlas$${at}"${direction(ordering)}`);
  const seeks = rangesAfter(query, parameters);
  const ranges = alternativesOf(confined(query)).flatMap((where) => {
    const fixed = fixedByNull({ ...query, where }).map(
      (ordering) => fieldExpression(table, ordering.field) + direction(ordering),
    );
    const select = `SELECT ${selectStored(table)}::text AS json, ${sortKeys} FROM ${from} WHERE ${filter(where)}`;
    return seeks.map(
      (seek) =>
        `(${[select, ...seek].join(' AND ')} ORDER BY ${[...fixed, ...sorting].join(', ')} LIMIT ${offset + limit})`,
    );
  });
  const orderBy = `ORDER BY ${sorting.join(', ')}`;
  const page = `SELECT * FROM (${ranges.join(' UNION ALL ')}) ranges ${orderBy} OFFSET ${offset} LIMIT ${limit}`;
  // Each row comes as its own text, since one text for a whole page could be longer than a string may be.
  const parts = [
    mayPass(limit - 1, maxBytes)
      ? `SELECT place::text, json, passes::text FROM ${upToBytes(page, maxBytes, orderBy)}`
      : `SELECT (row_number() OVER (${orderBy}))::text, json, 'false' FROM (${page}) page`,
  ];
  if (query.count) parts.push(`SELECT 'count', count(*)::text, 'false' FROM ${from} WHERE ${filter(confined(query))}`);
  if (unindexed && query.unindexed) {
    const { after, limit } = query.unindexed;
    const bounds: Condition[] = query.tenant === undefined ? [] : keysUnder(query.tenant);
    if (after !== undefined) bounds.push({ field: table.keyField, is: 'gt', value: after });
    const past = bounds.map((bound) => `AND ${conditionSql(table, bound, parameters)}`).join(' ');
    const select = `SELECT key, ${selectStored(table)}::text AS json FROM ${from} WHERE ${unindexed} ${past} ORDER BY key LIMIT ${limit}`;
    parts.push(
      `SELECT 'unindexed', json, passes::text FROM ${upToBytes(select, Math.min(maxBytes, LIMITS.pageBytes), 'ORDER BY key')}`,
    );
  }
  return { text: parts.join(' UNION ALL '), values: parameters.values };
}

function toPage(table: Table, rows: readonly Row[]): Page {
  const found = { rows: [] as Stored[], count: 0, unindexed: [] as Stored[], isCut: false };
  for (const [place, json, passes] of rows) {
    if (place === 'count') found.count = Number(json);
    else if (place === 'unindexed') found.unindexed.push(toStored(table, json as string));
    else found.rows[Number(place) - 1] = toStored(table, json as string);
    found.isCut ||= passes === 'true';
  }
  return found;
}

export async function page(connection: Connection, schema: string, query: PageQuery): Promise<Page> {
  const { text, values } = pageStatement(schema, query);
  return toPage(query.table, await connection.query(text, values));
}

/** Takes a page's values from an element of a JSON list, so that pages which differ only in those have the same text. */
class GivenInList extends Parameters {
  override add(value: string | number | boolean, type: string): string {
    return `("atlas$given" ->> ${this.values.push(String(value))})::${type}`;
  }
}

/** Planning a page costs more than reading it, so those of one form are planned once. */
export async function pages(
  connection: Connection,
  schema: string,
  queries: readonly PageQuery[],
): Promise<Page[] | undefined> {
  const statements = queries.map((query, at) => ({ at, ...pageStatement(schema, query, new GivenInList()) }));
  const parameters = new Parameters();
  const selects = [...groupBy(statements, ({ text }) => text)].map(([text, group]) => {
    const given = parameters.json(group.map(({ at, values }) => [at, ...values]));
    return `SELECT "atlas$given" ->> 0 AS page, one.* FROM jsonb_array_elements(${given}) "atlas$given", LATERAL (${text}) one (slot, json, cut)`;
  });
  const rows = await connection.query(
    `SELECT slot, json, cut, page, passes::text FROM ${upToBytes(selects.join(' UNION ALL '), LOAD_BYTES)}`,
    parameters.values,
  );
  if (rows.some((row) => row[4] === 'true')) return undefined;
  const byPage = groupBy(rows, (row) => Number(row[3]));
  return queries.map(({ table }, at) => toPage(table, byPage.get(at) ?? []));
}
