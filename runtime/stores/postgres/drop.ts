// Drops what only earlier releases used.
import { OWN } from '../own-tables.js';
import type { Pruning, Store } from '../store.js';
import type { Table } from '../table.js';
import { applyName, rulesName } from './apply.js';
import { indexesOf } from './ddl.js';
import type { Connection, Driver } from './driver.js';
import { BRIEF_LOCK_WAIT, objectsIn, untilUnlocked } from './prepare.js';
import { dropUnusedSelects } from './select.js';
import { dollarQuoted, literal, qualified, qualifiedFor, together } from './sql.js';

/** The names that Atlas gives to indexes, whole or shortened. An index that someone added by hand stays. */
const OWN_INDEX = /\$index_[\da-f]{8}$|^[\w-]{50}_[\da-f]{12}$/;

/**
 * Drops the table only if no process has started and no release been recorded since `confirm`. A process that starts
 * later waits for the lock on the heartbeats, and then finds that the table is missing.
 */
async function tryDropTable(connection: Connection, schema: string, name: string, pruning: Pruning): Promise<void> {
  const processes = qualifiedFor(schema, OWN.processes);
  const arrivals = `md5(ARRAY(SELECT key FROM ${processes}
    UNION ALL SELECT version::text FROM ${qualifiedFor(schema, OWN.deploys)} ORDER BY 1)::text)`;
  const [[before] = []] = await connection.query(`SELECT ${arrivals}`, []);
  await pruning.confirm();
  const unchanged = `BEGIN IF ${arrivals} <> ${literal(before as string)} THEN RAISE serialization_failure; END IF; END`;
  const subject = pruning.subjects.get(name);
  const statements = [
    BRIEF_LOCK_WAIT,
    `DROP TABLE ${qualified(schema, name)}`,
    `DROP FUNCTION IF EXISTS ${qualified(schema, applyName(name))}, ${qualified(schema, rulesName(name))}`,
    `LOCK TABLE ${processes} IN SHARE MODE`,
    `DO ${dollarQuoted(unchanged)}`,
    ...(subject ? [`DELETE FROM ${qualified(schema, OWN.shapes.name)} WHERE key = ${literal(subject)}`] : []),
  ];
  await connection.query(together(statements));
}

export function dropUnused(
  driver: Driver,
  schema: string,
  kept: readonly Table[],
  dropped: readonly string[],
  pruning: Pruning,
): ReturnType<Store['drop']> {
  return driver.maintenance(async (connection, shared) => {
    const present = await objectsIn(connection, schema);
    const tables = dropped.filter((name) => present.has(name));
    for (const name of tables) {
      connection.intend?.(`drop the table ${name}`);
      await untilUnlocked(() => tryDropTable(connection, schema, name, pruning));
    }
    const declared = new Map(kept.map((table) => [table.name, indexesOf(schema, table).map(({ name }) => name)]));
    const found = await connection.query(
      'SELECT tablename::text, indexname::text FROM pg_indexes WHERE schemaname = $1::text',
      [schema],
    );
    const indexes = (found as [string, string][])
      .filter(([table, index]) => OWN_INDEX.test(index) && declared.get(table)?.includes(index) === false)
      .map(([, index]) => index);
    for (const name of indexes) {
      connection.intend?.(`drop the index ${name}`);
      await pruning.confirm();
      // This holds up no reader or writer. The index is invalid from the start, so a release that needs it builds it anew.
      await connection.query(`DROP INDEX ${shared ? 'CONCURRENTLY ' : ''}IF EXISTS ${qualified(schema, name)}`);
    }
    return { tables, indexes, functions: await dropUnusedSelects(connection, schema, pruning) };
  }, pruning);
}
