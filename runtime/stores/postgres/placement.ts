// A table's rows may be on another server than the session, as under Citus. A statement that names a table runs where its
// rows are, so these expressions name one in order to ask or tell that server. On a single server they mean the same.
import { literal, ownName } from './sql.js';

/** The relation that holds the rows of a table. A statement that uses it must name no catalog table. */
export function storedAs(table: string): string {
  return `pg_typeof((SELECT stored FROM ${table} stored LIMIT 0))::text::regclass`;
}

/** The one row that every schema has. */
export function homeRow(schema: string): string {
  return `${ownName(schema, 'format')} WHERE single`;
}

/**
 * The statement that makes a call on the server with the schema's rows. It locks no row, but asking to makes that server
 * join the transaction, so that the call's effect lasts until the commit.
 */
export function callAtHome(schema: string, call: string): string {
  return `PERFORM FROM ${homeRow(schema)} AND ${call}::text IS NULL FOR KEY SHARE;`;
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
