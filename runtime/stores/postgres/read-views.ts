// The SQL views of the read schema, through which psql and BI tools see collections and views.
import { withoutSensitive } from '../../spec/shapes/without-sensitive.js';
import { groupBy } from '../../support/objects.js';
import { OWN } from '../own-tables.js';
import type { Readable } from '../store.js';
import { fitIdentifier, type RecordTable, TENANT_FIELD, tableOfBuild, type ViewTable } from '../table.js';
import { Conforming } from './conform-sql.js';
import { type SqlColumn, sqlColumns, sqlName } from './select-columns.js';
import { dollarQuoted, fieldExpression, identifier, literal, qualified, schemaOf, unindexedPredicate } from './sql.js';

/** Every view that Atlas makes calls this function, and is known by that. */
export const REFUSE = 'atlas$refuse';

export interface ReadView {
  readonly name: string;
  readonly columns: readonly Omit<SqlColumn, 'field'>[];
  /** All that follows the columns. */
  readonly from: string;
  /** The statements that create the functions which it calls. */
  readonly functions: readonly string[];
}

export function readSchemaOf(schema: string): string {
  return fitIdentifier(`${schema}_read`);
}

type Named = readonly [kind: 'records' | 'view', name: string];

/** Names need no quotes, unless only their case tells two apart. A view that has a collection's name gives way to it. */
export function readViewNames(all: readonly Named[]): (...named: Named) => string {
  const alike = groupBy(all, ([kind, name]) => `${kind} ${sqlName(name)}`);
  return (kind, name) => {
    const folded = sqlName(name);
    const own = (alike.get(`${kind} ${folded}`)?.length ?? 0) > 1 ? name : folded;
    return fitIdentifier(kind === 'view' && alike.has(`records ${folded}`) ? `${own}$view` : own);
  };
}

/** Its tiny cost puts a condition that calls it before those of the user. */
export function createRefuse(schema: string): string {
  const body = `BEGIN RAISE object_not_in_prerequisite_state USING MESSAGE = $1; END`;
  return `CREATE OR REPLACE FUNCTION ${qualified(readSchemaOf(schema), REFUSE)}(text) RETURNS boolean
LANGUAGE plpgsql PARALLEL SAFE COST 0.001 AS ${dollarQuoted(body)}`;
}

export function refusing(schema: string, message: string): string {
  return `${qualified(readSchemaOf(schema), REFUSE)}(${literal(message)})`;
}

/** Only TypeScript can upgrade a record, so SQL fails on one that is still waiting for that, and gives no wrong total. */
function recordsIn(schema: string, table: RecordTable, name: string): string {
  const stored = qualified(schema, table.name);
  const refuse = refusing(
    schemaOf(schema, 0),
    `${name} has records that another release wrote. Try again once it has stopped, or run atlas migrate.`,
  );
  const isStale = unindexedPredicate(table);
  // A scan of a field's index would pass over such a record, so then it is looked for first, in an index of its own.
  const guard =
    table.shapeVersion > 1 || table.columns.length > 0
      ? `(SELECT ${refuse}\n    FROM ${stored} WHERE ${isStale} LIMIT 1) IS NULL`
      : `CASE WHEN ${isStale}\n    THEN ${refuse} ELSE true END`;
  return `  SELECT key, shape_version, value, upgraded FROM ${stored}\n  WHERE ${guard}`;
}

/** The cursor says, in the reader's own snapshot, which of the two tables is in use. So a rebuild changes no SQL view. */
function rowsIn(schema: string, table: ViewTable, name: string): string[] {
  const refuse = refusing(schemaOf(schema, 0), `${name} lacks a fact whose projection failed. See atlas dead-letters.`);
  const cursor = `SELECT value FROM ${qualified(schema, OWN.cursors.name)} WHERE key = ${literal(table.name)}`;
  return [1, 2].map(
    (build) => `  SELECT * FROM ${qualified(schema, tableOfBuild(table, build).name)} WHERE (WITH found AS (${cursor})
    SELECT CASE WHEN value -> 'gaps' <> '[]'
    THEN ${refuse}
    ELSE COALESCE((value -> 'build')::bigint, 1) % 2 = ${build % 2} END FROM found)`,
  );
}

/** `name` is the SQL view's. Selecting from a subquery keeps PostgreSQL from letting anyone write through it. */
export function readView(schema: string, { name, table, stored }: Readable, partitions = 1): ReadView {
  const conforming = new Conforming(readSchemaOf(schema));
  const shape = table.kind === 'records' ? withoutSensitive(stored) : undefined;
  const own = sqlColumns({ table, stored: shape ?? stored, shape }, conforming);
  const tenant = { name: 'tenant', type: 'text', expression: fieldExpression(table, TENANT_FIELD) };
  const columns = table.tenancy
    ? [tenant, ...own.map((column) => (column.name === 'tenant' ? { ...column, name: 'tenant$field' } : column))]
    : own;
  const parts = Array.from({ length: table.tenancy ? partitions : 1 }, (_, number) => schemaOf(schema, number)).flatMap(
    (part) => (table.kind === 'view' ? rowsIn(part, table, name) : recordsIn(part, table, name)),
  );
  const from = `FROM (\n${parts.join('\n  UNION ALL\n')}\n) "atlas$row"`;
  return { name, columns, from, functions: [...conforming.functions.values()] };
}

export function createReadView(schema: string, { name, columns, from }: Omit<ReadView, 'functions'>): string {
  const list = columns.map((column) => `  ${column.expression} AS ${identifier(column.name)}`);
  return `CREATE OR REPLACE VIEW ${qualified(readSchemaOf(schema), name)} AS SELECT\n${list.join(',\n')}\n${from}`;
}
