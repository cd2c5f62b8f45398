// The SQL function through which a table's records change. Like those in functions.ts, it is part of the storage format.
import { fitIdentifier } from '../table.js';
import { RULES_SQLSTATE, STALE_SQLSTATE } from './driver.js';
import { dollarQuoted, literal, ownName, qualified } from './sql.js';
import { FORMAT, STOP_OUTDATED_WRITER } from './writer-format.js';

export function applyName(table: string): string {
  return fitIdentifier(`${table}$apply`);
}

/** The function that gives the text of a collection's rules. Unlike a row, it is never seen through an old snapshot. */
export function rulesName(table: string): string {
  return fitIdentifier(`${table}$rules`);
}

export function defineRules(schema: string, table: string, text: string): string {
  return `FUNCTION ${qualified(schema, rulesName(table))}() RETURNS text LANGUAGE sql STABLE AS ${dollarQuoted(`SELECT ${literal(text)}::text`)}`;
}

/**
 * Locks, checks and changes records in the order given; each change is [key, expected version, action, value]. It is a
 * function so that PostgreSQL keeps its plans without a prepared statement, which a pooler would lose.
 * An absent key is locked by inserting a row and deleting it again: others who insert that key wait for this commit.
 * A version starts with the time, because a move by logical replication leaves sequences behind. The sequence only
 * tells commits of one millisecond apart, and a record's version rises even if the clock is set back.
 * The rules are compared last: taking the table's lock has by then made this session see any change to them.
 */
export function createApply(schema: string, table: string): string {
  const name = qualified(schema, table);
  const isCollection = !table.startsWith('atlas$');
  const compareRules = `IF changed AND rules <> ${qualified(schema, rulesName(table))}() THEN RAISE SQLSTATE '${RULES_SQLSTATE}'; END IF;`;
  const body = `DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint; changed boolean := false;
BEGIN
  ${STOP_OUTDATED_WRITER}
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF next_version IS NULL AND action IN ('write', 'touch') THEN
      changed := true;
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
    ELSIF action = 'touch' THEN
      INSERT INTO ${name} AS stored VALUES (target, next_version, shape, change -> 3)
      ON CONFLICT (key) DO UPDATE SET version = GREATEST(next_version, stored.version + 1);
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO ${name} VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO ${name} VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM ${name} WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE ${name} SET version = GREATEST(next_version, expected + 1), shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      changed := true;
      DELETE FROM ${name} WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM ${name} WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = '${STALE_SQLSTATE}'; END IF;
  END LOOP;
  ${isCollection ? compareRules : ''}
  RETURN next_version;
END`;
  const createRules = `BEGIN CREATE ${defineRules(schema, table, '')}; EXCEPTION WHEN duplicate_function THEN NULL; END`;
  return `${isCollection ? `DO ${dollarQuoted(createRules)};` : ''}
CREATE OR REPLACE FUNCTION ${qualified(schema, applyName(table))}(changes jsonb, shape integer, first integer, ${FORMAT}, rules text DEFAULT '')
RETURNS bigint LANGUAGE plpgsql SET enable_seqscan = off AS ${dollarQuoted(body)}`;
}
