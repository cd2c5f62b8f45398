// How a record or a view's row is selected, and read back.
import { type Fields, own, put } from '../../support/objects.js';
import type { Stored } from '../store.js';
import type { Table } from '../table.js';
import { columnName, fieldExpression } from './sql.js';

export type StoredTuple = readonly [key: string, version: number, shapeVersion: number, value: unknown];

/** A `StoredTuple` as JSON, from the table aliased `"atlas$row"`. */
export function selectStored(table: Table): string {
  if (table.kind === 'records') return 'json_build_array(key, version, shape_version, value)';
  return `json_build_array(${fieldExpression(table, table.keyField)}::text, 0, 1, "atlas$row".*)`;
}

export function toStored(table: Table, [key, version, shapeVersion, value]: StoredTuple): Stored {
  if (table.kind === 'records') return { key, version, shapeVersion, value };
  const row: Fields = {};
  for (const { field, nullable } of table.columns) {
    const cell = own(value as Fields, columnName(field));
    if (cell !== null || nullable) put(row, field, cell);
  }
  return { key, version, shapeVersion, value: row };
}
