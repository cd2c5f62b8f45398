// Creates the tables, functions and indexes that are missing, and drops nothing.

import { setTimeout as sleep } from 'node:timers/promises';
import { Conflict, Refused, StoreRejected } from '../errors.js';
import type { Overseer } from '../store.js';
import type { Table } from '../table.js';
import { applyName, createApply } from './apply.js';
import { createIndex, createTable, type IndexDefinition, indexesOf } from './ddl.js';
import type { Connection, Driver, Maintainer } from './driver.js';
import { storedAs } from './placement.js';
import { refuseMissingRights } from './rights.js';
import { inSchema, qualified, together } from './sql.js';

/** A table below this size is indexed in milliseconds, without waiting for other transactions to end. */
const SMALL_TABLE_BYTES = 2 * 1024 * 1024;
/** Writers queue behind a statement that waits for a lock, so it gives up soon and is tried again. */
export const BRIEF_LOCK_WAIT = 'SET LOCAL lock_timeout = 200';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 1000;

/** Repeats an attempt that waits only briefly for its locks. The pauses grow, so that others mostly find no queue. */
export async function untilUnlocked(attempt: () => Promise<unknown>): Promise<void> {
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    try {
      await attempt();
      return;
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
    }
    await sleep(pauseMs);
  }
}

/** The names of the schema's tables, usable indexes and functions. A function without `format` is of no use. */
export async function objectsIn(connection: Connection, schema: string): Promise<Set<string | null | undefined>> {
  const rows = await connection.query(
    `SELECT relname::text FROM pg_class WHERE oid = ${inSchema('pg_class')}
     OR oid = ANY (ARRAY(SELECT indexrelid FROM pg_index WHERE indisvalid AND indrelid = ${inSchema('pg_class')}))
     UNION ALL SELECT proname::text FROM pg_proc WHERE oid = ${inSchema('pg_proc')} AND 'format' = ANY (proargnames)`,
    [schema],
  );
  return new Set(rows.map(([name]) => name));
}

function lacksFunction(table: Table, present: ReadonlySet<unknown>): boolean {
  return table.kind === 'records' && !present.has(applyName(table.name));
}

export async function incompleteTables(
  connection: Connection,
  schema: string,
  tables: readonly Table[],
): Promise<Table[]> {
  const present = await objectsIn(connection, schema);
  return tables.filter(
    (table) =>
      [table, ...indexesOf(schema, table)].some(({ name }) => !present.has(name)) || lacksFunction(table, present),
  );
}

async function addIndex(
  connection: Connection,
  schema: string,
  table: Table,
  index: IndexDefinition,
  shared: boolean,
): Promise<void> {
  // An interrupted build leaves an invalid index under the same name.
  const dropInvalid = `DROP INDEX ${shared ? 'CONCURRENTLY ' : ''}IF EXISTS ${qualified(schema, index.name)}`;
  const [[size] = []] = await connection.query(
    `SELECT pg_table_size(${storedAs(qualified(schema, table.name))})::text`,
    [],
  );
  let concurrently = shared && Number(size) > SMALL_TABLE_BYTES;
  while (!(await objectsIn(connection, schema)).has(index.name)) {
    try {
      await connection.query(dropInvalid);
      await connection.query(concurrently ? createIndex(index, true) : together([BRIEF_LOCK_WAIT, createIndex(index)]));
    } catch (error) {
      if (error instanceof StoreRejected) {
        await connection.query(dropInvalid);
        const fields = table.columns.map(({ field }) => field).join(', ');
        throw new Refused(
          `A new index on ${table.name} cannot be built: a stored record has too long a text in ${fields}.`,
        );
      }
      if (!(error instanceof Conflict)) throw error;
      concurrently = shared;
    }
  }
}

/** The caller holds the maintenance lock. */
export async function createMissing(
  connection: Maintainer,
  schema: string,
  tables: readonly Table[],
  shared: boolean,
  withFunctions = true,
): Promise<void> {
  const present = await objectsIn(connection, schema);
  for (const table of tables) {
    const indexes = indexesOf(schema, table).filter(({ name }) => !present.has(name));
    connection.intend?.(`create or index the table ${table.name}`);
    const isNew = !present.has(table.name);
    const statements = isNew ? [createTable(schema, table), ...indexes.map((index) => createIndex(index))] : [];
    if (withFunctions && lacksFunction(table, present)) statements.push(createApply(schema, table.name));
    if (statements.length > 0) await connection.query(together(statements));
    for (const index of isNew ? [] : indexes) await addIndex(connection, schema, table, index, shared);
  }
}

/**
 * With `create` false it only names the tables that lack something. A schema in an earlier format must not get today's
 * functions beside its own, so there `withFunctions` is false.
 */
export async function prepareTables(
  driver: Driver,
  schema: string,
  tables: readonly Table[],
  create: boolean,
  withFunctions: boolean,
  overseer?: Overseer,
): Promise<string[]> {
  await refuseMissingRights(driver, schema, tables);
  const incomplete = await incompleteTables(driver, schema, tables);
  if (!create) return incomplete.map(({ name }) => name);
  if (incomplete.length > 0)
    await driver.maintenance(
      (connection, shared) => createMissing(connection, schema, incomplete, shared, withFunctions),
      overseer,
    );
  return [];
}
