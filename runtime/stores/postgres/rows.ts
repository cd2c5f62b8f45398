// Records and views' rows by key: how they are selected, loaded and read back.
import { type Fields, groupBy, own, put } from '../../support/objects.js';
import type { Ref, Stored } from '../store.js';
import type { Table } from '../table.js';
import type { Connection } from './driver.js';
import { columnName, comparedAs, fieldExpression, Parameters, qualified } from './sql.js';

type StoredTuple = readonly [key: string, version: number, shapeVersion: number, value: unknown];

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

function isIntegerKey(key: string): boolean {
  return Number.isSafeInteger(Number(key)) && String(Number(key)) === key;
}

/** One statement, and so one snapshot, however many tables it reads. */
export async function load(
  connection: Connection,
  schema: string,
  refs: readonly Ref[],
): Promise<(Stored | undefined)[]> {
  if (refs.length === 0) return [];
  const groups = [...groupBy(refs, ({ table }) => table)];
  const parameters = new Parameters();
  const selects = groups.map(([table, group], at) => {
    const type = comparedAs(table, table.keyField);
    const keys = group.map(({ key }) => key).filter((key) => type === 'text' || isIntegerKey(key));
    const [only] = keys;
    const match =
      keys.length === 1 && only !== undefined ? parameters.add(only, type) : `ANY (${parameters.list(keys, type)})`;
    return `SELECT '${at}', ${selectStored(table)}::text FROM ${qualified(schema, table.name)} "atlas$row"
      WHERE ${fieldExpression(table, table.keyField)} = ${match}`;
  });
  const found = new Map<Table, Map<string, Stored>>(groups.map(([table]) => [table, new Map()]));
  for (const [at, json] of await connection.query(selects.join(' UNION ALL '), parameters.values)) {
    const [table] = groups[Number(at)] as (typeof groups)[number];
    const stored = toStored(table, JSON.parse(json as string));
    found.get(table)?.set(stored.key, stored);
  }
  return refs.map(({ table, key }) => found.get(table)?.get(key));
}
