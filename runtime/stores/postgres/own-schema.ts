// The outbox, the log and the sequencer, beside the runtime's own record tables.
import { OWN } from '../own-tables.js';
import { createIndex, createSchema, indexesOf, tableStatements } from './ddl.js';
import { dollarQuoted, identifier, qualified } from './sql.js';

/** The layout of the runtime's own tables and of the records in them. */
export const FORMAT_VERSION = 1;

/** One round of the sequencer: at most this many commits, and about this many messages or kilobytes. */
const ROUND = { commits: 5000, weight: 20_000 };

export function ownName(
  schema: string,
  name: 'format' | 'versions' | 'outbox' | 'append' | 'log' | 'sequence',
): string {
  return qualified(schema, `atlas$${name}`);
}

// Ids in the outbox are not in commit order, so positions are given only to rows that are already visible.
// The statement after the lock has a fresh snapshot, and so sees all that the previous holder numbered.
function createSequencer(schema: string): string {
  const [outbox, log] = [ownName(schema, 'outbox'), ownName(schema, 'log')];
  const body = `BEGIN
  SELECT COALESCE(max(position), 0), EXISTS (SELECT FROM ${outbox}) INTO head, more FROM ${log};
  IF NOT more THEN RETURN; END IF;
  PERFORM FROM ${ownName(schema, 'format')} WHERE single FOR UPDATE;
  SELECT COALESCE(max(position), 0) INTO head FROM ${log};
  WITH waiting AS (
    SELECT id, sum(weight) OVER (ORDER BY id) - weight AS ahead
    FROM (SELECT id, weight FROM ${outbox} ORDER BY id LIMIT ${ROUND.commits}) oldest
  ), moved AS (
    DELETE FROM ${outbox} WHERE id = ANY (ARRAY(SELECT id FROM waiting WHERE ahead < ${ROUND.weight}))
    RETURNING id, messages
  ), logged AS (
    INSERT INTO ${log}
    SELECT head + row_number() OVER (ORDER BY moved.id, m.ordinality), m.at, m.id, m."causeId", m."rootId", m.depth,
      m."shapeVersion", m.bytes, m.scheduled, COALESCE('@' || m.recipient, m.type), m.type, m.sender, m."causeType", m.payload
    FROM moved, ROWS FROM (json_to_recordset(moved.messages::json) AS (
      id uuid, type text, recipient text, "shapeVersion" integer, payload jsonb, bytes integer, at bigint,
      scheduled boolean, depth integer, sender text, "causeId" uuid, "causeType" text, "rootId" uuid
    )) WITH ORDINALITY m
    RETURNING position
  )
  SELECT COALESCE(max(position), head), (SELECT count(*) = ${ROUND.commits} OR max(ahead) >= ${ROUND.weight} FROM waiting)
  INTO head, more FROM logged;
END`;
  return `CREATE FUNCTION ${ownName(schema, 'sequence')}(OUT head bigint, OUT more boolean)
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS ${dollarQuoted(body)}`;
}

export function ownStatements(schema: string): string[] {
  const name = ownName.bind(undefined, schema);
  return [
    createSchema(schema),
    `CREATE TABLE ${name('format')} (single boolean PRIMARY KEY DEFAULT true CHECK (single), version integer NOT NULL)`,
    `INSERT INTO ${name('format')} (version) VALUES (${FORMAT_VERSION})`,
    `CREATE SEQUENCE ${name('versions')}`,
    // One row for each commit. It lives for a moment, so compressing it would be wasted.
    `CREATE TABLE ${name('outbox')} (id bigserial PRIMARY KEY, weight integer NOT NULL, messages text NOT NULL)`,
    `ALTER TABLE ${name('outbox')} ALTER messages SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160)`,
    `CREATE TABLE ${name('log')} (
      position bigint PRIMARY KEY, at bigint NOT NULL, id uuid NOT NULL, cause_id uuid NOT NULL, root_id uuid NOT NULL,
      depth integer NOT NULL, shape_version integer NOT NULL, bytes integer NOT NULL, scheduled boolean NOT NULL,
      topic text COLLATE "C" NOT NULL, type text COLLATE "C" NOT NULL, sender text COLLATE "C" NOT NULL,
      cause_type text COLLATE "C" NOT NULL, payload jsonb
    )`,
    `CREATE INDEX ${identifier('atlas$log_roots')} ON ${name('log')} (root_id)`,
    `CREATE INDEX ${identifier('atlas$log_commands')} ON ${name('log')} (at) WHERE topic <> type`,
    `CREATE FUNCTION ${name('append')}(weight integer, messages text) RETURNS void LANGUAGE plpgsql
      AS ${dollarQuoted(`BEGIN INSERT INTO ${name('outbox')} (weight, messages) VALUES (weight, messages); END`)}`,
    createSequencer(schema),
    ...Object.values(OWN).flatMap((table) => [
      ...tableStatements(schema, table),
      ...indexesOf(schema, table).map((index) => createIndex(index)),
    ]),
  ];
}
