// Brings a schema to the present storage format. Any number of processes may do so at once, and any may be killed.
import { Refused } from '../errors.js';
import type { Overseer } from '../store.js';
import type { Table } from '../table.js';
import { createSchema } from './ddl.js';
import type { Connection, Driver, Maintainer } from './driver.js';
import { createFunctions } from './functions.js';
import { FORMAT_VERSION, MIGRATIONS, type Migration } from './migrations.js';
import { BRIEF_LOCK_WAIT, createMissing, incompleteTables, objectsIn, untilUnlocked } from './prepare.js';
import { dollarQuoted, ownName, schemaOf, together } from './sql.js';

/** 0 for a schema that Atlas has not used. */
export async function formatOf(
  connection: Connection,
  schema: string,
  latest: number = FORMAT_VERSION,
): Promise<number> {
  if (!(await objectsIn(connection, schema)).has('atlas$format')) return 0;
  const [[format] = []] = await connection.query(`SELECT version::text FROM ${ownName(schema, 'format')}`, []);
  if (Number(format) <= latest) return Number(format);
  throw new Refused(
    `The schema "${schema}" is in storage format ${format}, from a newer Atlas; this one knows format ${latest}. ` +
      'Update atlas-spec. Nothing was changed.',
  );
}

async function firstStatements(connection: Connection, schema: string): Promise<string[]> {
  const [[encoding, hasSchema, mayCreate, role, name] = []] = await connection.query(
    `SELECT current_setting('server_encoding'), EXISTS (SELECT FROM pg_namespace WHERE nspname = $1::text)::text,
       has_database_privilege(current_database(), 'CREATE')::text, quote_ident(current_user), quote_ident($1::text)`,
    [schema],
  );
  if (encoding !== 'UTF8')
    throw new Refused(`The database's encoding is ${encoding}. Atlas needs one created with UTF8.`);
  if (hasSchema !== 'true' && mayCreate !== 'true' && schemaOf(schema, 0) !== schema) {
    throw new Refused(
      `Each partition is a schema, and the role ${role} may not create ${name}. As an administrator, run ` +
        `CREATE SCHEMA ${name} AUTHORIZATION ${role}; and the other grants under "Roles" in docs/operating.md, ` +
        'for this and each further partition.',
    );
  }
  return [
    // Even IF NOT EXISTS needs the right to create schemas, which the owner of a ready-made one may lack.
    ...(hasSchema === 'true' ? [] : [createSchema(schema)]),
    `CREATE TABLE ${ownName(schema, 'format')} (single boolean PRIMARY KEY DEFAULT true CHECK (single), version integer NOT NULL)`,
    `INSERT INTO ${ownName(schema, 'format')} (version) VALUES (0)`,
  ];
}

async function recordTablesIn(connection: Connection, schema: string): Promise<string[]> {
  const rows = await connection.query(
    `SELECT relname::text FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = pg_class.oid
     WHERE nspname = $1::text AND relkind = 'r' AND attname IN ('shape_version', 'upgraded') GROUP BY relname HAVING count(*) = 2`,
    [schema],
  );
  return rows.map(([name]) => name as string);
}

/** Runs the migrations that are due, as one transaction. The caller holds the maintenance lock. */
export async function upgrade(connection: Maintainer, schema: string, migrations: readonly Migration[]): Promise<void> {
  const latest = migrations.length;
  connection.intend?.(`move the schema to storage format ${latest}`);
  await untilUnlocked(async () => {
    const format = await formatOf(connection, schema, latest);
    if (format === latest) return;
    const tables = await recordTablesIn(connection, schema);
    // A killed process loses the maintenance lock at once, while the server may still be running its migration.
    const claim = `BEGIN
      UPDATE ${ownName(schema, 'format')} SET version = ${latest} WHERE version = ${format};
      IF NOT FOUND THEN RAISE serialization_failure; END IF;
    END`;
    const statements = [
      BRIEF_LOCK_WAIT,
      ...(format === 0 ? await firstStatements(connection, schema) : []),
      `DO ${dollarQuoted(claim)}`,
      ...migrations.slice(format).flatMap((migration) => migration(schema, tables)),
      ...createFunctions(schema, tables),
    ];
    await connection.query(together(statements));
  });
}

/** With a cache, each connection takes its ids from a range of its own, and an effect can be logged before its cause. */
export async function refuseCachedOutbox(connection: Connection, schema: string): Promise<void> {
  const [[sequence, isShare] = []] = await connection.query(
    `SELECT seqrelid::regclass::text, (seqmin > 2 ^ 48)::text FROM pg_sequence
     WHERE seqrelid = pg_get_serial_sequence($1::text, 'id')::regclass AND (seqcache > 1 OR seqincrement < 0 OR seqmin > 2 ^ 48)`,
    [ownName(schema, 'outbox')],
  );
  if (!sequence) return;
  if (isShare === 'true') {
    throw new Refused(
      "This server has a range of the outbox's numbers to itself, as a worker of Citus does, which would reorder the log. Connect to the coordinator.",
    );
  }
  throw new Refused(
    `The outbox's sequence does not give its numbers in order, which would reorder the log. Run: ALTER SEQUENCE ${sequence} CACHE 1 INCREMENT 1`,
  );
}

/** With `create` false it only checks. A schema that lacks nothing is only read. */
export async function openSchema(
  driver: Driver,
  schema: string,
  tables: readonly Table[],
  format: number,
  create: boolean,
  overseer?: Overseer,
): Promise<void> {
  if (format === FORMAT_VERSION && (await incompleteTables(driver, schema, tables)).length === 0) return;
  if (!create) {
    const state = format === 0 ? 'has not been migrated' : `has not been migrated to storage format ${FORMAT_VERSION}`;
    throw new Refused(`The schema "${schema}" ${state}. Run \`atlas migrate\`, or call migrate().`);
  }
  await driver.maintenance(async (connection, shared) => {
    await upgrade(connection, schema, MIGRATIONS);
    await createMissing(connection, schema, tables, shared);
  }, overseer);
}
