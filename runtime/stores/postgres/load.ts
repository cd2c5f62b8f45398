import { groupBy } from '../../support/objects.js';
import type { Ref, Stored } from '../store.js';
import type { Table } from '../table.js';
import type { Connection } from './driver.js';
import { selectStored, toStored } from './rows.js';
import { comparedAs, fieldExpression, Parameters, qualified } from './sql.js';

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
