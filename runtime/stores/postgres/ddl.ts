// The statements that create the tables and indexes of collections and views. `schema.sql` shows them and `migrate` applies them.
import type { CapabilitySpec, IndexSpec, ViewSpec } from '../../spec/registry.js';
import type { ScopedShape } from '../../spec/shapes/shape.js';
import { sha256 } from '../../support/text.js';
import { withKey } from '../indexes.js';
import {
  collectionTable,
  columnOf,
  fitIdentifier,
  lastField,
  type RecordTable,
  type Table,
  TENANT_FIELD,
  tableOfBuild,
  type ViewTable,
  viewTable,
} from '../table.js';
import {
  columnName,
  DEFAULT_SCHEMA,
  fieldExpression,
  identifier,
  KEY_IN_TENANT,
  qualified,
  SQL_TYPES,
  unindexedPredicate,
} from './sql.js';

export interface IndexDefinition {
  readonly name: string;
  /** What follows `CREATE INDEX IF NOT EXISTS`. */
  readonly body: string;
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

function createView(schema: string, table: ViewTable): string {
  const key = table.keyField === table.rowKey ? [] : [columnOf(table, table.keyField)];
  const columns = [...key, ...table.columns].map(({ field, type, nullable, optional }) => {
    const constraint = field === table.keyField ? ' PRIMARY KEY' : nullable || optional ? '' : ' NOT NULL';
    return `  ${identifier(columnName(field))} ${SQL_TYPES[type]}${type === 'text' ? ' COLLATE "C"' : ''}${constraint}`;
  });
  return `CREATE TABLE IF NOT EXISTS ${qualified(schema, table.name)} (\n${columns.join(',\n')}\n)`;
}

export function createTable(schema: string, table: Table): string {
  return table.kind === 'view' ? createView(schema, table) : createRecords(schema, table);
}

/** Each index is named by its definition, so a changed one is built beside the one that old processes use. */
export function indexesOf(schema: string, table: Table): IndexDefinition[] {
  const fields = (index: IndexSpec): string[] =>
    withKey(index, lastField(table)).map(
      ({ field, descending }) => fieldExpression(table, field) + (descending ? ' DESC' : ''),
    );
  const definitions = table.indexes.map((index) =>
    table.kind === 'view' ? `(${fields(index).join(', ')})` : `(\n  ${fields(index).join(',\n  ')}\n)`,
  );
  for (const field of table.listIndexes ?? []) definitions.push(`USING gin ((${fieldExpression(table, field)}))`);
  if (table.kind === 'records') {
    // SQL joins on the key as its handlers know it, which the primary key cannot serve.
    if (table.isSelected && table.tenancy)
      definitions.push(`(${fieldExpression(table, TENANT_FIELD)}, ${KEY_IN_TENANT})`);
    if (table.isSelected || table.indexes.length > 0) definitions.push(`(key)\nWHERE ${unindexedPredicate(table)}`);
  }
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

/** The body of a capability's `schema.sql`. `upgrades` holds the `code` of each fact in the system that has one. */
export function capabilitySql(
  { collections, views, perTenant }: CapabilitySpec<ScopedShape>,
  upgrades: ReadonlyMap<string, string> = new Map(),
): string {
  const upgradesOf = ({ on }: ViewSpec<ScopedShape>): string[] => on.flatMap(({ name }) => upgrades.get(name) ?? []);
  const viewTables = views.map((view) => viewTable(view, upgradesOf(view), perTenant));
  const tables = [
    ...collections.map((collection) => collectionTable(collection, perTenant)),
    ...viewTables.flatMap((table) => [table, tableOfBuild(table, 2)]),
  ];
  const statements = tables.flatMap((table) => [
    createTable(DEFAULT_SCHEMA, table),
    ...indexesOf(DEFAULT_SCHEMA, table).map((index) => createIndex(index)),
  ]);
  return [createSchema(DEFAULT_SCHEMA), ...statements].map((statement) => `${statement};\n`).join('\n');
}
