// Atlas's SQL functions as they are today. Every migration of the storage format ends by replacing them all, so a
// change here reaches existing databases once it has a number in migrations.ts.
import { createApply } from './apply.js';
import { dollarQuoted, ownName } from './sql.js';
import { FORMAT, STOP_OUTDATED_WRITER } from './writer-format.js';

/** One round of the sequencer: at most this many commits, and about this many messages or kilobytes. */
const ROUND = { commits: 5000, weight: 20_000 };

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
