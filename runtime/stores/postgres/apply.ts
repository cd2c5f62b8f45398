// The SQL function through which a table's records change. Like those in functions.ts, it is part of the storage format.

import { fitIdentifier } from '../table.js';
import { RULES_SQLSTATE, STALE_SQLSTATE } from './driver.js';
import { homeRow } from './placement.js';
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

/** Up to this many changes, a statement for each is quicker than one for all. */
const FEW = 4;

function takeVersion(schema: string): string {
  return `next_version := (date_part('epoch', clock_timestamp()) * 1000)::bigint * 1000
        + nextval(${literal(ownName(schema, 'versions'))}) % 1000;`;
}

function oneByOne(schema: string, name: string): string {
  return `FOR place IN 0 .. size - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF next_version IS NULL AND action IN ('write', 'touch') THEN ${takeVersion(schema)} END IF;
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
      removes := true;
      DELETE FROM ${name} WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM ${name} WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = '${STALE_SQLSTATE}'; END IF;
  END LOOP;`;
}

/** Whether any change passes the filter of a JSON path. */
function some(filter: string): string {
  return `changes @? 'strict $[*] ? (${filter})'`;
}

/** The filters for a check and for a removal of a record that should exist. A SELECT locks those, and an INSERT all others. */
const CHECK = '@[2] == "check" && @[1] > 0';
const REMOVAL = '@[2] == "remove" && @[1] > 0';

/** Locks the record of the change `one`, if it is as expected. */
function holds(name: string, strength: 'SHARE' | 'UPDATE'): string {
  return `EXISTS (SELECT FROM ${name} WHERE key = one ->> 0 AND version = (one -> 1)::bigint FOR ${strength})`;
}

function findStale(isFine: string): string {
  return `SELECT at - 1 INTO stale FROM jsonb_array_elements(changes) WITH ORDINALITY given (one, at) WHERE NOT ${isFine} LIMIT 1;`;
}

/**
 * Offers a row for each change. A conflict locks the stored record, and the offered version says what else it means:
 * the negated version that a write expects, one past the new version for a touch, and otherwise nothing. So a row that
 * comes back with a negative version should have existed, and one with 0 only holds an absent key.
 * Selecting from a table as well lets the whole statement run where the rows are.
 */
function upsert(schema: string, name: string, where: string): string {
  const ifWritten = (column: string): string =>
    `${column} = CASE WHEN excluded.version < 0 THEN excluded.${column} ELSE stored.${column} END`;
  return `FOR target, new_version IN
        INSERT INTO ${name} AS stored (key, version, shape_version, value)
        SELECT one ->> 0, CASE WHEN one ->> 2 = 'touch' THEN next_version + 1 WHEN one ->> 2 <> 'write' THEN 0
          WHEN one -> 1 = '0' THEN next_version ELSE -(one -> 1)::bigint END,
          CASE WHEN one ->> 2 IN ('write', 'touch') THEN shape ELSE 0 END, one -> 3
        FROM jsonb_array_elements(changes) one WHERE EXISTS (SELECT FROM ${homeRow(schema)}) AND ${where}
        ON CONFLICT (key) DO UPDATE SET version = GREATEST(next_version, stored.version + 1),
          ${['shape_version', 'value', 'upgraded'].map(ifWritten).join(',\n          ')}
        WHERE excluded.version IN (-stored.version, next_version + 1) RETURNING key, version
      LOOP
        IF new_version >= 0 THEN done := done || target; END IF;
        IF new_version = 0 THEN unwanted := unwanted || target; END IF;
      END LOOP;`;
}

/**
 * At most three statements. The first takes every lock in the order given, as each row is selected just before it is
 * inserted. The second looks for a stale change among those that the first has not made, and the third deletes.
 */
function allAtOnce(schema: string, name: string): string {
  const ifSelected = `CASE WHEN one -> 1 = '0' THEN NULL WHEN one ->> 2 = 'check' THEN ${holds(name, 'SHARE')}
          WHEN one ->> 2 = 'remove' THEN ${holds(name, 'UPDATE')} END`;
  return `DECLARE done text[] := '{}'; unwanted text[] := '{}'; new_version bigint; is_done jsonb; stale integer;
  BEGIN
    IF NOT ${some(`!(${CHECK})`)} THEN ${findStale(holds(name, 'SHARE'))}
    ELSIF NOT ${some(`!(${REMOVAL})`)} THEN ${findStale(holds(name, 'UPDATE'))}
    ELSE
      IF ${some('@[2] == "write" || @[2] == "touch"')} THEN ${takeVersion(schema)} END IF;
      IF ${some(`${CHECK} || ${REMOVAL}`)} THEN ${upsert(schema, name, `${ifSelected} IS NULL`)}
      ELSE ${upsert(schema, name, 'true')}
      END IF;
      IF cardinality(done) < size AND ${some('@[2] != "lock"')} THEN
        is_done := jsonb_object(done, done);
        ${findStale(`COALESCE(${ifSelected}, one ->> 2 = 'lock' OR is_done ? (one ->> 0))`)}
      END IF;
    END IF;
    IF stale IS NOT NULL THEN RAISE EXCEPTION '%', first + stale USING ERRCODE = '${STALE_SQLSTATE}'; END IF;
    removes := ${some(REMOVAL)};
    IF removes OR unwanted <> '{}' THEN
      DELETE FROM ${name}
      WHERE key = ANY (unwanted || ARRAY(SELECT jsonb_path_query(changes, 'strict $[*] ? (${REMOVAL})[0]') #>> '{}'));
    END IF;
  END;`;
}

/**
 * Locks, checks and changes records in the order given; each change is [key, expected version, action, value]. It is a
 * function so that PostgreSQL keeps its plans without a prepared statement, which a pooler would lose. Its statements
 * do not grow in number with the changes, since each is a round trip where the table is on another server.
 * An absent key is locked by inserting a row and deleting it again: others who insert that key wait for this commit.
 * A version starts with the time, because a move by logical replication leaves sequences behind. The sequence only
 * tells commits of one millisecond apart, and a record's version rises even if the clock is set back.
 * The rules are compared last: taking the table's lock has by then made this session see any change to them.
 */
export function createApply(schema: string, table: string): string {
  const name = qualified(schema, table);
  const isCollection = !table.startsWith('atlas$');
  const compareRules = `IF (next_version IS NOT NULL OR removes) AND rules <> ${qualified(schema, rulesName(table))}() THEN
    RAISE SQLSTATE '${RULES_SQLSTATE}';
  END IF;`;
  const body = `DECLARE
  size integer := jsonb_array_length(changes); removes boolean := false;
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  ${STOP_OUTDATED_WRITER}
  IF size <= ${FEW} THEN ${oneByOne(schema, name)}
  ELSE ${allAtOnce(schema, name)}
  END IF;
  ${isCollection ? compareRules : ''}
  RETURN next_version;
END`;
  const createRules = `BEGIN CREATE ${defineRules(schema, table, '')}; EXCEPTION WHEN duplicate_function THEN NULL; END`;
  return `${isCollection ? `DO ${dollarQuoted(createRules)};` : ''}
CREATE OR REPLACE FUNCTION ${qualified(schema, applyName(table))}(changes jsonb, shape integer, first integer, ${FORMAT}, rules text DEFAULT '')
RETURNS bigint LANGUAGE plpgsql SET enable_seqscan = off AS ${dollarQuoted(body)}`;
}
