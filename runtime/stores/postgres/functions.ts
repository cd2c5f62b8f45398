// Atlas's SQL functions as they are today. Every migration of the storage format ends by replacing them all, so a
// change here reaches existing databases once it has a number in migrations.ts.
import { fitIdentifier } from '../table.js';
import { OUTDATED_SQLSTATE, STALE_SQLSTATE } from './driver.js';
import { FORMAT_VERSION, OLDEST_WRITER } from './migrations.js';
import { dollarQuoted, literal, ownName, qualified } from './sql.js';

/** One round of the sequencer: at most this many commits, and about this many messages or kilobytes. */
const ROUND = { commits: 5000, weight: 20_000 };

// Every write goes through one of these functions and says which format its process knows. Format 1 did not say.
const FORMAT = 'format integer DEFAULT 1';
const STOP_OUTDATED_WRITER = `IF format < ${OLDEST_WRITER} THEN
    RAISE EXCEPTION 'the database has moved to storage format ${FORMAT_VERSION}, which this process, of format %, may not write. Replace it with one that runs the newer atlas-spec', format
    USING ERRCODE = '${OUTDATED_SQLSTATE}';
  END IF;`;

export function applyName(table: string): string {
  return fitIdentifier(`${table}$apply`);
}

/**
 * Locks, checks and changes records in the order given; each change is [key, expected version, action, value]. It is a
 * function so that PostgreSQL keeps its plans without a prepared statement, which a pooler would lose.
 * An absent key is locked by inserting a row and deleting it again: others who insert that key wait for this commit.
 * A version starts with the time, because a move by logical replication leaves sequences behind. The sequence only
 * tells commits of one millisecond apart, and a record's version rises even if the clock is set back.
 */
export function createApply(schema: string, table: string): string {
  const name = qualified(schema, table);
  const body = `DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  ${STOP_OUTDATED_WRITER}
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF action = 'write' AND next_version IS NULL THEN
      next_version := (extract(epoch FROM clock_timestamp()) * 1000)::bigint * 1000
        + nextval(${literal(ownName(schema, 'versions'))}) % 1000;
    END IF;
    IF action = 'lock' THEN
      LOOP
        PERFORM FROM ${name} WHERE key = target FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO ${name} VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
        IF FOUND THEN DELETE FROM ${name} WHERE key = target; EXIT; END IF;
      END LOOP;
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO ${name} VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO ${name} VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM ${name} WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE ${name} SET version = GREATEST(next_version, expected + 1), shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      DELETE FROM ${name} WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM ${name} WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = '${STALE_SQLSTATE}'; END IF;
  END LOOP;
  RETURN next_version;
END`;
  return `CREATE OR REPLACE FUNCTION ${qualified(schema, applyName(table))}(changes jsonb, shape integer, first integer, ${FORMAT})
RETURNS bigint LANGUAGE plpgsql SET enable_seqscan = off AS ${dollarQuoted(body)}`;
}

function createAppend(schema: string): string {
  const body = `BEGIN
  ${STOP_OUTDATED_WRITER}
  INSERT INTO ${ownName(schema, 'outbox')} (weight, messages) VALUES (weight, messages);
END`;
  return `CREATE OR REPLACE FUNCTION ${ownName(schema, 'append')}(weight integer, messages text, ${FORMAT})
RETURNS void LANGUAGE plpgsql AS ${dollarQuoted(body)}`;
}

/**
 * Moves messages from the outbox to the log. Ids in the outbox are not in commit order, so only rows that are already
 * visible get a position. The statement after the lock has a fresh snapshot, and sees all that the last holder numbered.
 */
function createSequencer(schema: string): string {
  const [outbox, log] = [ownName(schema, 'outbox'), ownName(schema, 'log')];
  const body = `BEGIN
  ${STOP_OUTDATED_WRITER}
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
  return `CREATE OR REPLACE FUNCTION ${ownName(schema, 'sequence')}(${FORMAT}, OUT head bigint, OUT more boolean)
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS ${dollarQuoted(body)}`;
}

export function createFunctions(schema: string, recordTables: readonly string[]): string[] {
  return [createAppend(schema), createSequencer(schema), ...recordTables.map((table) => createApply(schema, table))];
}
