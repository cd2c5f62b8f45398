// A table's rows may be on another server than the session, as under Citus. A statement that names a table runs where its
// rows are, so these expressions name one in order to ask or tell that server. On a single server they mean the same.
// They are part of the storage format.
import { dollarQuoted, literal, ownName } from './sql.js';

/** The relation that holds the rows of a table. A statement that uses it must name no catalog table. */
export function storedAs(table: string): string {
  return `pg_typeof((SELECT stored FROM ${table} stored LIMIT 0))::text::regclass`;
}

/** The one row that every schema has. */
export function homeRow(schema: string): string {
  return `${ownName(schema, 'format')} WHERE single`;
}

/**
 * Deletes nothing, but counts as a write, and a schema is not moved to another server until its writers have ended.
 * A move would leave behind the locks of a transaction that had so far only locked rows.
 */
export function pin(schema: string): string {
  return `DELETE FROM ${ownName(schema, 'format')} WHERE NOT single`;
}

/**
 * A transaction calls this before it locks rows of the schema. It pins the schema, and limits each wait for a lock to `ms`,
 * here and where the rows are. The second limit has a column among its arguments, so that it cannot be set here instead.
 */
export function createEnter(schema: string): string {
  const body = `BEGIN
  ms := set_config('lock_timeout', ms, true);
  WITH pinned AS (${pin(schema)}) SELECT set_config('lock_timeout', ms, single) INTO ms FROM ${homeRow(schema)};
END`;
  return `CREATE OR REPLACE FUNCTION ${ownName(schema, 'enter')}(ms text) RETURNS void LANGUAGE plpgsql AS ${dollarQuoted(body)}`;
}

/**
 * Two FROM clauses for the transactions that may be writing to a table: on this server, and on the one with its rows.
 * Ask in this order. A writer can end here while its commit is still under way there, but never the other way round.
 */
export function writersOf(table: string): string[] {
  return [`${literal(table)}::regclass`, storedAs(table)].map(
    (relation) => `pg_lock_status() WHERE relation = ${relation} AND mode = 'RowExclusiveLock'
      AND (pg_identify_object('pg_database'::regclass, database, 0)).name = current_database()`,
  );
}

/** A prepared transaction loses its name when its server restarts, and gets one that starts so. */
export const RENAMED_WRITER = '-1/';
