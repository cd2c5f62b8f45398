// Drops what only earlier releases used.
import type { Store } from '../store.js';
import type { Table } from '../table.js';
import { applyName, rulesName } from './apply.js';
import { indexesOf } from './ddl.js';
import type { Driver } from './driver.js';
import { objectsIn } from './prepare.js';
import { qualified } from './sql.js';

/** The names that Atlas gives to indexes, whole or shortened. An index that someone added by hand stays. */
const OWN_INDEX = /\$index_[\da-f]{8}$|^[\w-]{50}_[\da-f]{12}$/;

export function dropUnused(
  driver: Driver,
  schema: string,
  kept: readonly Table[],
  dropped: readonly string[],
): ReturnType<Store['drop']> {
  return driver.maintenance(async (connection, shared) => {
    const present = await objectsIn(connection, schema);
    const tables = dropped.filter((name) => present.has(name));
    for (const name of tables) {
      await connection.query(
        `DROP TABLE ${qualified(schema, name)}; DROP FUNCTION IF EXISTS ${qualified(schema, applyName(name))}, ${qualified(schema, rulesName(name))}`,
      );
    }
    const declared = new Map(kept.map((table) => [table.name, indexesOf(schema, table).map(({ name }) => name)]));
    const found = await connection.query(
      'SELECT tablename::text, indexname::text FROM pg_indexes WHERE schemaname = $1::text',
      [schema],
    );
    const indexes = (found as [string, string][])
      .filter(([table, index]) => OWN_INDEX.test(index) && declared.get(table)?.includes(index) === false)
      .map(([, index]) => index);
    for (const name of indexes)
      await connection.query(`DROP INDEX ${shared ? 'CONCURRENTLY ' : ''}IF EXISTS ${qualified(schema, name)}`);
    return { tables, indexes };
  });
}
