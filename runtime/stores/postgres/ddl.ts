// The statements that create collections and views. `schema.sql` shows them and `migrate` applies them.
import type { CapabilitySpec, IndexSpec } from '../../spec/registry.js';
import type { ScopedShape } from '../../spec/shapes/shape.js';
import { sha256 } from '../../support/text.js';
import { withKey } from '../indexes.js';
import { fitIdentifier, type RecordTable, type Table, tablesOf, type ViewTable } from '../table.js';
import { STALE_SQLSTATE } from './driver.js';
import {
  columnName,
  DEFAULT_SCHEMA,
  dollarQuoted,
  fieldExpression,
  identifier,
  literal,
  qualified,
  SQL_TYPES,
  unindexedPredicate,
} from './sql.js';

export interface IndexDefinition {
  readonly name: string;
  /** What follows `CREATE INDEX IF NOT EXISTS`. */
  readonly body: string;
}

export function applyFunction(schema: string, table: RecordTable): string {
  return qualified(schema, fitIdentifier(`${table.name}$apply`));
}

function createRecords(schema: string, table: RecordTable): string {
  return `CREATE TABLE IF NOT EXISTS ${qualified(schema, table.name)} (
  key text COLLATE "C" PRIMARY KEY,
  version bigint NOT NULL,
  shape_version integer NOT NULL,
  value jsonb NOT NULL,
  upgraded jsonb -- by later shape version: the value as that version reads it, for its indexes
)`;
}

// A function, because PostgreSQL keeps its plans with no prepared statement, which a pooler would lose.
// Others wait for a row that an open transaction inserted even once it is deleted again: that locks absence.
function createApply(schema: string, table: RecordTable): string {
  const name = qualified(schema, table.name);
  const body = `DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF action = 'write' AND next_version IS NULL THEN
      next_version := nextval(${literal(qualified(schema, 'atlas$versions'))});
    END IF;
    IF action = 'lock' THEN
      LOOP
        PERFORM FROM ${name} WHERE key = target FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO ${name} VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
        IF FOUND THEN DELETE FROM ${name} WHERE key = target; EXIT; END IF;
      END LOOP;
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO ${name} VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO ${name} VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM ${name} WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE ${name} SET version = next_version, shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      DELETE FROM ${name} WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM ${name} WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = '${STALE_SQLSTATE}'; END IF;
  END LOOP;
  RETURN next_version;
END`;
  return `-- Locks, checks and changes records in the order given; each change is [key, expected version, action, value].
CREATE OR REPLACE FUNCTION ${applyFunction(schema, table)}(changes jsonb, shape integer, first integer)
RETURNS bigint LANGUAGE plpgsql SET enable_seqscan = off AS ${dollarQuoted(body)}`;
}

function createView(schema: string, table: ViewTable): string {
  const columns = table.columns.map(({ field, type, nullable, optional }) => {
    const constraint = field === table.keyField ? ' PRIMARY KEY' : nullable || optional ? '' : ' NOT NULL';
    return `  ${identifier(columnName(field))} ${SQL_TYPES[type]}${type === 'text' ? ' COLLATE "C"' : ''}${constraint}`;
  });
  return `CREATE TABLE IF NOT EXISTS ${qualified(schema, table.name)} (\n${columns.join(',\n')}\n)`;
}

export function tableStatements(schema: string, table: Table): string[] {
  return table.kind === 'view'
    ? [createView(schema, table)]
    : [createRecords(schema, table), createApply(schema, table)];
}

/** Each index is named by its definition, so a changed one is built beside the one that old processes use. */
export function indexesOf(schema: string, table: Table): IndexDefinition[] {
  const fields = (index: IndexSpec): string[] =>
    withKey(index, table.keyField).map(
      ({ field, descending }) => fieldExpression(table, field) + (descending ? ' DESC' : ''),
    );
  const definitions = table.indexes.map((index) =>
    table.kind === 'view' ? `(${fields(index).join(', ')})` : `(\n  ${fields(index).join(',\n  ')}\n)`,
  );
  if (table.kind === 'records' && definitions.length > 0) definitions.push(`(key)\nWHERE ${unindexedPredicate(table)}`);
  return [...new Set(definitions)].map((definition) => {
    const name = fitIdentifier(`${table.name}$index_${sha256(definition).slice(0, 8)}`);
    return { name, body: `${identifier(name)} ON ${qualified(schema, table.name)} ${definition}` };
  });
}

export function createSchema(schema: string): string {
  return `CREATE SCHEMA IF NOT EXISTS ${identifier(schema)}`;
}

export function createIndex({ body }: IndexDefinition, concurrently = false): string {
  return `CREATE INDEX ${concurrently ? 'CONCURRENTLY ' : ''}IF NOT EXISTS ${body}`;
}

/** The body of a capability's `schema.sql`. */
export function capabilitySql(capability: CapabilitySpec<ScopedShape>): string {
  const statements = tablesOf(capability).flatMap((table) => [
    ...tableStatements(DEFAULT_SCHEMA, table),
    ...indexesOf(DEFAULT_SCHEMA, table).map((index) => createIndex(index)),
  ]);
  return [createSchema(DEFAULT_SCHEMA), ...statements].map((statement) => `${statement};\n`).join('\n');
}
