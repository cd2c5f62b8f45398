// Creates what is missing and drops nothing. A database that lacks nothing is only read.
import { Conflict, Refused, StoreRejected } from '../errors.js';
import type { Table } from '../table.js';
import { createIndex, type IndexDefinition, indexesOf, tableStatements } from './ddl.js';
import type { Connection, Driver } from './driver.js';
import { FORMAT_VERSION, ownName, ownStatements } from './own-schema.js';
import { qualified } from './sql.js';

/** A table below this size is indexed in milliseconds, without waiting for other transactions to end. */
const SMALL_TABLE_BYTES = 2 * 1024 * 1024;
const LONGEST_WRITER_WAIT_MS = 200;

/** The schema's tables and usable indexes. */
async function relations(connection: Connection, schema: string): Promise<Set<string | null | undefined>> {
  const rows = await connection.query(
    `SELECT relname::text FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
     LEFT JOIN pg_index ON indexrelid = pg_class.oid WHERE nspname = $1::text AND indisvalid IS NOT FALSE`,
    [schema],
  );
  return new Set(rows.map(([name]) => name));
}

export async function openSchema(driver: Driver, schema: string, create: boolean): Promise<void> {
  const exists = async (connection: Connection): Promise<boolean> =>
    (await relations(connection, schema)).has('atlas$format');
  if (!(await exists(driver))) {
    if (!create)
      throw new Refused(`The schema "${schema}" has not been migrated. Run \`atlas migrate\`, or call migrate().`);
    await driver.maintenance(async (connection) => {
      const [[encoding, hasSchema] = []] = await connection.query(
        `SELECT current_setting('server_encoding'), EXISTS (SELECT FROM pg_namespace WHERE nspname = $1::text)::text`,
        [schema],
      );
      if (encoding !== 'UTF8')
        throw new Refused(`The database's encoding is ${encoding}. Atlas needs one created with UTF8.`);
      // Even IF NOT EXISTS needs the right to create schemas, which the owner of a ready-made one may lack.
      const statements = ownStatements(schema).slice(hasSchema === 'true' ? 1 : 0);
      if (!(await exists(connection))) await connection.query(statements.join(';\n'));
    });
  }
  const [[format] = []] = await driver.query(`SELECT version::text FROM ${ownName(schema, 'format')}`, []);
  if (Number(format) !== FORMAT_VERSION) {
    throw new Refused(
      `The schema "${schema}" is in storage format ${format}, from a newer Atlas; this one knows format ${FORMAT_VERSION}. ` +
        'Update atlas-spec. Nothing was changed.',
    );
  }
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
  const [[size] = []] = await connection.query('SELECT pg_table_size($1::text::regclass)::text', [
    qualified(schema, table.name),
  ]);
  let concurrently = shared && Number(size) > SMALL_TABLE_BYTES;
  while (!(await relations(connection, schema)).has(index.name)) {
    try {
      await connection.query(dropInvalid);
      const briefly = concurrently ? '' : `SET LOCAL lock_timeout = ${LONGEST_WRITER_WAIT_MS}; `;
      await connection.query(briefly + createIndex(index, concurrently));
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

export async function prepareTables(
  driver: Driver,
  schema: string,
  tables: readonly Table[],
  create: boolean,
): Promise<string[]> {
  const known = await relations(driver, schema);
  const incomplete = tables.filter((table) =>
    [table, ...indexesOf(schema, table)].some(({ name }) => !known.has(name)),
  );
  if (!create) return incomplete.map(({ name }) => name);
  if (incomplete.length === 0) return [];
  await driver.maintenance(async (connection, shared) => {
    const present = await relations(connection, schema);
    for (const table of incomplete) {
      const indexes = indexesOf(schema, table).filter(({ name }) => !present.has(name));
      if (present.has(table.name)) {
        for (const index of indexes) await addIndex(connection, schema, table, index, shared);
      } else {
        await connection.query(
          [...tableStatements(schema, table), ...indexes.map((index) => createIndex(index))].join(';\n'),
        );
      }
    }
  });
  return [];
}
