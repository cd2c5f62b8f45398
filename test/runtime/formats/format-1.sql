-- next: 0CDt3kMNgNxEVHcSs_IALhuJcSx_oU_gL7mobho
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA atlas;
CREATE FUNCTION atlas."atlas$append"(weight integer, messages text) RETURNS void
    LANGUAGE plpgsql
    AS $_$
BEGIN INSERT INTO "atlas"."atlas$outbox" (weight, messages) VALUES (weight, messages); END
$_$;
CREATE FUNCTION atlas."atlas$contracts$apply"(changes jsonb, shape integer, first integer) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF action = 'write' AND next_version IS NULL THEN
      next_version := nextval('"atlas"."atlas$versions"');
    END IF;
    IF action = 'lock' THEN
      LOOP
        PERFORM FROM "atlas"."atlas$contracts" WHERE key = target FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO "atlas"."atlas$contracts" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
        IF FOUND THEN DELETE FROM "atlas"."atlas$contracts" WHERE key = target; EXIT; END IF;
      END LOOP;
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO "atlas"."atlas$contracts" VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO "atlas"."atlas$contracts" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM "atlas"."atlas$contracts" WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE "atlas"."atlas$contracts" SET version = next_version, shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      DELETE FROM "atlas"."atlas$contracts" WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM "atlas"."atlas$contracts" WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = 'AT409'; END IF;
  END LOOP;
  RETURN next_version;
END
$_$;
CREATE FUNCTION atlas."atlas$cursors$apply"(changes jsonb, shape integer, first integer) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF action = 'write' AND next_version IS NULL THEN
      next_version := nextval('"atlas"."atlas$versions"');
    END IF;
    IF action = 'lock' THEN
      LOOP
        PERFORM FROM "atlas"."atlas$cursors" WHERE key = target FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO "atlas"."atlas$cursors" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
        IF FOUND THEN DELETE FROM "atlas"."atlas$cursors" WHERE key = target; EXIT; END IF;
      END LOOP;
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO "atlas"."atlas$cursors" VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO "atlas"."atlas$cursors" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM "atlas"."atlas$cursors" WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE "atlas"."atlas$cursors" SET version = next_version, shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      DELETE FROM "atlas"."atlas$cursors" WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM "atlas"."atlas$cursors" WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = 'AT409'; END IF;
  END LOOP;
  RETURN next_version;
END
$_$;
CREATE FUNCTION atlas."atlas$dead_letters$apply"(changes jsonb, shape integer, first integer) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF action = 'write' AND next_version IS NULL THEN
      next_version := nextval('"atlas"."atlas$versions"');
    END IF;
    IF action = 'lock' THEN
      LOOP
        PERFORM FROM "atlas"."atlas$dead_letters" WHERE key = target FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO "atlas"."atlas$dead_letters" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
        IF FOUND THEN DELETE FROM "atlas"."atlas$dead_letters" WHERE key = target; EXIT; END IF;
      END LOOP;
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO "atlas"."atlas$dead_letters" VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO "atlas"."atlas$dead_letters" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM "atlas"."atlas$dead_letters" WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE "atlas"."atlas$dead_letters" SET version = next_version, shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      DELETE FROM "atlas"."atlas$dead_letters" WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM "atlas"."atlas$dead_letters" WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = 'AT409'; END IF;
  END LOOP;
  RETURN next_version;
END
$_$;
CREATE FUNCTION atlas."atlas$keys$apply"(changes jsonb, shape integer, first integer) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF action = 'write' AND next_version IS NULL THEN
      next_version := nextval('"atlas"."atlas$versions"');
    END IF;
    IF action = 'lock' THEN
      LOOP
        PERFORM FROM "atlas"."atlas$keys" WHERE key = target FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO "atlas"."atlas$keys" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
        IF FOUND THEN DELETE FROM "atlas"."atlas$keys" WHERE key = target; EXIT; END IF;
      END LOOP;
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO "atlas"."atlas$keys" VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO "atlas"."atlas$keys" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM "atlas"."atlas$keys" WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE "atlas"."atlas$keys" SET version = next_version, shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      DELETE FROM "atlas"."atlas$keys" WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM "atlas"."atlas$keys" WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = 'AT409'; END IF;
  END LOOP;
  RETURN next_version;
END
$_$;
CREATE FUNCTION atlas."atlas$processes$apply"(changes jsonb, shape integer, first integer) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF action = 'write' AND next_version IS NULL THEN
      next_version := nextval('"atlas"."atlas$versions"');
    END IF;
    IF action = 'lock' THEN
      LOOP
        PERFORM FROM "atlas"."atlas$processes" WHERE key = target FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO "atlas"."atlas$processes" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
        IF FOUND THEN DELETE FROM "atlas"."atlas$processes" WHERE key = target; EXIT; END IF;
      END LOOP;
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO "atlas"."atlas$processes" VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO "atlas"."atlas$processes" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM "atlas"."atlas$processes" WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE "atlas"."atlas$processes" SET version = next_version, shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      DELETE FROM "atlas"."atlas$processes" WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM "atlas"."atlas$processes" WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = 'AT409'; END IF;
  END LOOP;
  RETURN next_version;
END
$_$;
CREATE FUNCTION atlas."atlas$receipts$apply"(changes jsonb, shape integer, first integer) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF action = 'write' AND next_version IS NULL THEN
      next_version := nextval('"atlas"."atlas$versions"');
    END IF;
    IF action = 'lock' THEN
      LOOP
        PERFORM FROM "atlas"."atlas$receipts" WHERE key = target FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO "atlas"."atlas$receipts" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
        IF FOUND THEN DELETE FROM "atlas"."atlas$receipts" WHERE key = target; EXIT; END IF;
      END LOOP;
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO "atlas"."atlas$receipts" VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO "atlas"."atlas$receipts" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM "atlas"."atlas$receipts" WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE "atlas"."atlas$receipts" SET version = next_version, shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      DELETE FROM "atlas"."atlas$receipts" WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM "atlas"."atlas$receipts" WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = 'AT409'; END IF;
  END LOOP;
  RETURN next_version;
END
$_$;
CREATE FUNCTION atlas."atlas$sequence"(OUT head bigint, OUT more boolean) RETURNS record
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $_$
BEGIN
  SELECT COALESCE(max(position), 0), EXISTS (SELECT FROM "atlas"."atlas$outbox") INTO head, more FROM "atlas"."atlas$log";
  IF NOT more THEN RETURN; END IF;
  PERFORM FROM "atlas"."atlas$format" WHERE single FOR UPDATE;
  SELECT COALESCE(max(position), 0) INTO head FROM "atlas"."atlas$log";
  WITH waiting AS (
    SELECT id, sum(weight) OVER (ORDER BY id) - weight AS ahead
    FROM (SELECT id, weight FROM "atlas"."atlas$outbox" ORDER BY id LIMIT 5000) oldest
  ), moved AS (
    DELETE FROM "atlas"."atlas$outbox" WHERE id = ANY (ARRAY(SELECT id FROM waiting WHERE ahead < 20000))
    RETURNING id, messages
  ), logged AS (
    INSERT INTO "atlas"."atlas$log"
    SELECT head + row_number() OVER (ORDER BY moved.id, m.ordinality), m.at, m.id, m."causeId", m."rootId", m.depth,
      m."shapeVersion", m.bytes, m.scheduled, COALESCE('@' || m.recipient, m.type), m.type, m.sender, m."causeType", m.payload
    FROM moved, ROWS FROM (json_to_recordset(moved.messages::json) AS (
      id uuid, type text, recipient text, "shapeVersion" integer, payload jsonb, bytes integer, at bigint,
      scheduled boolean, depth integer, sender text, "causeId" uuid, "causeType" text, "rootId" uuid
    )) WITH ORDINALITY m
    RETURNING position
  )
  SELECT COALESCE(max(position), head), (SELECT count(*) = 5000 OR max(ahead) >= 20000 FROM waiting)
  INTO head, more FROM logged;
END
$_$;
CREATE FUNCTION atlas."atlas$shapes$apply"(changes jsonb, shape integer, first integer) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF action = 'write' AND next_version IS NULL THEN
      next_version := nextval('"atlas"."atlas$versions"');
    END IF;
    IF action = 'lock' THEN
      LOOP
        PERFORM FROM "atlas"."atlas$shapes" WHERE key = target FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO "atlas"."atlas$shapes" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
        IF FOUND THEN DELETE FROM "atlas"."atlas$shapes" WHERE key = target; EXIT; END IF;
      END LOOP;
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO "atlas"."atlas$shapes" VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO "atlas"."atlas$shapes" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM "atlas"."atlas$shapes" WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE "atlas"."atlas$shapes" SET version = next_version, shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      DELETE FROM "atlas"."atlas$shapes" WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM "atlas"."atlas$shapes" WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = 'AT409'; END IF;
  END LOOP;
  RETURN next_version;
END
$_$;
CREATE FUNCTION atlas."atlas$tasks$apply"(changes jsonb, shape integer, first integer) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF action = 'write' AND next_version IS NULL THEN
      next_version := nextval('"atlas"."atlas$versions"');
    END IF;
    IF action = 'lock' THEN
      LOOP
        PERFORM FROM "atlas"."atlas$tasks" WHERE key = target FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO "atlas"."atlas$tasks" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
        IF FOUND THEN DELETE FROM "atlas"."atlas$tasks" WHERE key = target; EXIT; END IF;
      END LOOP;
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO "atlas"."atlas$tasks" VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO "atlas"."atlas$tasks" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM "atlas"."atlas$tasks" WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE "atlas"."atlas$tasks" SET version = next_version, shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      DELETE FROM "atlas"."atlas$tasks" WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM "atlas"."atlas$tasks" WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = 'AT409'; END IF;
  END LOOP;
  RETURN next_version;
END
$_$;
CREATE FUNCTION atlas."atlas$ticks$apply"(changes jsonb, shape integer, first integer) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF action = 'write' AND next_version IS NULL THEN
      next_version := nextval('"atlas"."atlas$versions"');
    END IF;
    IF action = 'lock' THEN
      LOOP
        PERFORM FROM "atlas"."atlas$ticks" WHERE key = target FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO "atlas"."atlas$ticks" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
        IF FOUND THEN DELETE FROM "atlas"."atlas$ticks" WHERE key = target; EXIT; END IF;
      END LOOP;
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO "atlas"."atlas$ticks" VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO "atlas"."atlas$ticks" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM "atlas"."atlas$ticks" WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE "atlas"."atlas$ticks" SET version = next_version, shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      DELETE FROM "atlas"."atlas$ticks" WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM "atlas"."atlas$ticks" WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = 'AT409'; END IF;
  END LOOP;
  RETURN next_version;
END
$_$;
CREATE FUNCTION atlas."atlas$timers$apply"(changes jsonb, shape integer, first integer) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF action = 'write' AND next_version IS NULL THEN
      next_version := nextval('"atlas"."atlas$versions"');
    END IF;
    IF action = 'lock' THEN
      LOOP
        PERFORM FROM "atlas"."atlas$timers" WHERE key = target FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO "atlas"."atlas$timers" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
        IF FOUND THEN DELETE FROM "atlas"."atlas$timers" WHERE key = target; EXIT; END IF;
      END LOOP;
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO "atlas"."atlas$timers" VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO "atlas"."atlas$timers" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM "atlas"."atlas$timers" WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE "atlas"."atlas$timers" SET version = next_version, shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      DELETE FROM "atlas"."atlas$timers" WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM "atlas"."atlas$timers" WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = 'AT409'; END IF;
  END LOOP;
  RETURN next_version;
END
$_$;
CREATE FUNCTION atlas."notes$apply"(changes jsonb, shape integer, first integer) RETURNS bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
  change jsonb; target text; expected bigint; action text; next_version bigint;
BEGIN
  FOR place IN 0 .. jsonb_array_length(changes) - 1 LOOP
    change := changes -> place;
    target := change ->> 0; expected := (change -> 1)::bigint; action := change ->> 2;
    IF action = 'write' AND next_version IS NULL THEN
      next_version := nextval('"atlas"."atlas$versions"');
    END IF;
    IF action = 'lock' THEN
      LOOP
        PERFORM FROM "atlas"."notes" WHERE key = target FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO "atlas"."notes" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
        IF FOUND THEN DELETE FROM "atlas"."notes" WHERE key = target; EXIT; END IF;
      END LOOP;
    ELSIF expected = 0 AND action = 'write' THEN
      INSERT INTO "atlas"."notes" VALUES (target, next_version, shape, change -> 3) ON CONFLICT DO NOTHING;
    ELSIF expected = 0 THEN
      INSERT INTO "atlas"."notes" VALUES (target, 0, 0, 'null') ON CONFLICT DO NOTHING;
      IF FOUND THEN DELETE FROM "atlas"."notes" WHERE key = target; END IF;
    ELSIF action = 'write' THEN
      UPDATE "atlas"."notes" SET version = next_version, shape_version = shape, value = change -> 3, upgraded = NULL
      WHERE key = target AND version = expected;
    ELSIF action = 'remove' THEN
      DELETE FROM "atlas"."notes" WHERE key = target AND version = expected;
    ELSE
      PERFORM FROM "atlas"."notes" WHERE key = target AND version = expected FOR SHARE;
    END IF;
    IF NOT FOUND THEN RAISE EXCEPTION '%', first + place USING ERRCODE = 'AT409'; END IF;
  END LOOP;
  RETURN next_version;
END
$_$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE atlas."atlas$contracts" (
    key text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    shape_version integer NOT NULL,
    value jsonb NOT NULL,
    upgraded jsonb
);
CREATE TABLE atlas."atlas$cursors" (
    key text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    shape_version integer NOT NULL,
    value jsonb NOT NULL,
    upgraded jsonb
);
CREATE TABLE atlas."atlas$dead_letters" (
    key text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    shape_version integer NOT NULL,
    value jsonb NOT NULL,
    upgraded jsonb
);
CREATE TABLE atlas."atlas$format" (
    single boolean DEFAULT true NOT NULL,
    version integer NOT NULL,
    CONSTRAINT "atlas$format_single_check" CHECK (single)
);
CREATE TABLE atlas."atlas$keys" (
    key text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    shape_version integer NOT NULL,
    value jsonb NOT NULL,
    upgraded jsonb
);
CREATE TABLE atlas."atlas$log" (
    "position" bigint NOT NULL,
    at bigint NOT NULL,
    id uuid NOT NULL,
    cause_id uuid NOT NULL,
    root_id uuid NOT NULL,
    depth integer NOT NULL,
    shape_version integer NOT NULL,
    bytes integer NOT NULL,
    scheduled boolean NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    sender text NOT NULL COLLATE pg_catalog."C",
    cause_type text NOT NULL COLLATE pg_catalog."C",
    payload jsonb
);
CREATE TABLE atlas."atlas$outbox" (
    id bigint NOT NULL,
    weight integer NOT NULL,
    messages text NOT NULL
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY atlas."atlas$outbox" ALTER COLUMN messages SET STORAGE EXTERNAL;
CREATE SEQUENCE atlas."atlas$outbox_id_seq"
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE atlas."atlas$outbox_id_seq" OWNED BY atlas."atlas$outbox".id;
CREATE TABLE atlas."atlas$processes" (
    key text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    shape_version integer NOT NULL,
    value jsonb NOT NULL,
    upgraded jsonb
);
CREATE TABLE atlas."atlas$receipts" (
    key text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    shape_version integer NOT NULL,
    value jsonb NOT NULL,
    upgraded jsonb
);
CREATE TABLE atlas."atlas$shapes" (
    key text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    shape_version integer NOT NULL,
    value jsonb NOT NULL,
    upgraded jsonb
);
CREATE TABLE atlas."atlas$tasks" (
    key text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    shape_version integer NOT NULL,
    value jsonb NOT NULL,
    upgraded jsonb
);
CREATE TABLE atlas."atlas$ticks" (
    key text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    shape_version integer NOT NULL,
    value jsonb NOT NULL,
    upgraded jsonb
);
CREATE TABLE atlas."atlas$timers" (
    key text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    shape_version integer NOT NULL,
    value jsonb NOT NULL,
    upgraded jsonb
);
CREATE SEQUENCE atlas."atlas$versions"
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE atlas."keys$view_4df765149102" (
    key text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE atlas.notes (
    key text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    shape_version integer NOT NULL,
    value jsonb NOT NULL,
    upgraded jsonb
);
ALTER TABLE ONLY atlas."atlas$outbox" ALTER COLUMN id SET DEFAULT nextval('atlas."atlas$outbox_id_seq"'::regclass);
INSERT INTO atlas."atlas$contracts" VALUES ('61c5097313f97b1f6415b502fcd9280d', 1, 1, '{"shapes": {"fact:Noted": "9db1dd7a8776a1d7", "command:Mark": "47edc1c15505bea8", "command:Note": "9db1dd7a8776a1d7", "command:Post": "9db1dd7a8776a1d7", "collection:notes": "35382ef5e38087f0"}, "reactions": {"notes": ["Noted"]}}', NULL);
INSERT INTO atlas."atlas$cursors" VALUES ('@notes', 13, 1, '{"since": {"Noted": 0}, "position": 4}', NULL);
INSERT INTO atlas."atlas$cursors" VALUES ('keys$view_4df765149102', 23, 1, '{"build": 1, "wholeAt": 0, "position": 6}', NULL);
INSERT INTO atlas."atlas$dead_letters" VALUES ('3e95c884-a4db-47eb-8afe-341fa28756d4', 14, 1, '{"at": 1772355600000, "code": "decide-failed", "kind": "reaction", "reason": "decide-failed: Noted threw: not today", "rootId": "01a2caa5-4e8d-7001-b9fe-86f23324849d", "message": {"at": 1772355600000, "id": "01a2caa5-4fda-7001-a95b-9a1e125d4bc2", "type": "Noted", "bytes": 14, "depth": 1, "rootId": "01a2caa5-4e8d-7001-b9fe-86f23324849d", "sender": "notes", "causeId": "01a2caa5-4e8d-7001-b9fe-86f23324849d", "payload": {"key": "dead"}, "position": 1, "causeType": "Note", "recipient": null, "scheduled": false, "shapeVersion": 1}, "capability": "notes"}', NULL);
INSERT INTO atlas."atlas$format" VALUES (true, 1);
INSERT INTO atlas."atlas$keys" VALUES ('pages', 2, 1, '"3b9661f2bbaf59a724c58a171c38247587debff0b08c52777e40eece3aed87d1"', NULL);
INSERT INTO atlas."atlas$log" VALUES (1, 1772355600000, '01a2caa5-4fda-7001-a95b-9a1e125d4bc2', '01a2caa5-4e8d-7001-b9fe-86f23324849d', '01a2caa5-4e8d-7001-b9fe-86f23324849d', 1, 1, 14, false, 'Noted', 'Noted', 'notes', 'Note', '{"key": "dead"}');
INSERT INTO atlas."atlas$log" VALUES (2, 1772355600000, '01a2caa5-4fda-7002-8a8a-661129e88489', '01a2caa5-4e8d-7001-b9fe-86f23324849d', '01a2caa5-4e8d-7001-b9fe-86f23324849d', 1, 1, 14, false, '@notes', 'Post', 'notes', 'Note', '{"key": "dead"}');
INSERT INTO atlas."atlas$log" VALUES (3, 1772355600000, '01a2caa5-4fea-7001-95a1-ba872979f18e', '01a2caa5-4fe9-7001-ae3d-4f53a34f0a6a', '01a2caa5-4fe9-7001-ae3d-4f53a34f0a6a', 1, 1, 19, false, 'Noted', 'Noted', 'notes', 'Note', '{"key": "delivered"}');
INSERT INTO atlas."atlas$log" VALUES (4, 1772355600000, '01a2caa5-4fea-7002-8d5f-0376439f4e84', '01a2caa5-4fe9-7001-ae3d-4f53a34f0a6a', '01a2caa5-4fe9-7001-ae3d-4f53a34f0a6a', 1, 1, 19, false, '@notes', 'Post', 'notes', 'Note', '{"key": "delivered"}');
INSERT INTO atlas."atlas$log" VALUES (5, 1772355600000, '01a2caa5-505f-7002-96a1-28d29292f048', '01a2caa5-505f-7001-857f-cdf63b659ae1', '01a2caa5-505f-7001-857f-cdf63b659ae1', 1, 1, 18, false, 'Noted', 'Noted', 'notes', 'Note', '{"key": "numbered"}');
INSERT INTO atlas."atlas$log" VALUES (6, 1772355600000, '01a2caa5-505f-7003-a2ef-1bf09f4c6c21', '01a2caa5-505f-7001-857f-cdf63b659ae1', '01a2caa5-505f-7001-857f-cdf63b659ae1', 1, 1, 18, false, '@notes', 'Post', 'notes', 'Note', '{"key": "numbered"}');
INSERT INTO atlas."atlas$outbox" VALUES (4, 2, '[{"id":"01a2caa5-50ff-7001-9d8c-b8be6fb80404","type":"Noted","recipient":null,"shapeVersion":1,"payload":{"key":"unnumbered"},"bytes":20,"at":1772355600000,"scheduled":false,"depth":1,"sender":"notes","causeId":"01a2caa5-50c1-7001-a71f-c7d2bf17f9dd","causeType":"Note","rootId":"01a2caa5-50c1-7001-a71f-c7d2bf17f9dd"},{"id":"01a2caa5-50ff-7002-b955-af541dcb7e8a","type":"Post","recipient":"notes","shapeVersion":1,"payload":{"key":"unnumbered"},"bytes":20,"at":1772355600000,"scheduled":false,"depth":1,"sender":"notes","causeId":"01a2caa5-50c1-7001-a71f-c7d2bf17f9dd","causeType":"Note","rootId":"01a2caa5-50c1-7001-a71f-c7d2bf17f9dd"}]');
INSERT INTO atlas."atlas$receipts" VALUES ('581e3a62a33ed50b5e34a10706319ddb', 6, 1, '{"id": "01a2caa5-4e8d-7001-b9fe-86f23324849d", "result": "{\"text\":\"dead\"}", "digests": ["af5d5d7b351700c7fe61d66a53797528"], "expiresAt": 1772960400000}', NULL);
INSERT INTO atlas."atlas$receipts" VALUES ('dfe624fa17897bc06fb2fa3bda77f8d5', 9, 1, '{"id": "01a2caa5-4fe9-7001-ae3d-4f53a34f0a6a", "result": "{\"text\":\"delivered\"}", "digests": ["3405309eef40b950340f00ce1dcbf587"], "expiresAt": 1772960400000}', NULL);
INSERT INTO atlas."atlas$shapes" VALUES ('collection:notes', 4, 1, '[{"hash": "35382ef5e38087f0", "shape": "{\"shape\":{\"fields\":[{\"name\":\"marks\",\"shape\":{\"item\":{\"kind\":\"string\"},\"kind\":\"list\"}},{\"name\":\"text\",\"shape\":{\"kind\":\"string\"}}],\"kind\":\"object\"},\"named\":{}}", "version": 1}]', NULL);
INSERT INTO atlas."atlas$shapes" VALUES ('command:Mark', 4, 1, '[{"hash": "47edc1c15505bea8", "shape": "{\"shape\":{\"fields\":[{\"name\":\"key\",\"shape\":{\"kind\":\"string\"}},{\"name\":\"mark\",\"shape\":{\"kind\":\"string\"}}],\"kind\":\"object\"},\"named\":{}}", "version": 1}]', NULL);
INSERT INTO atlas."atlas$shapes" VALUES ('command:Note', 4, 1, '[{"hash": "9db1dd7a8776a1d7", "shape": "{\"shape\":{\"fields\":[{\"name\":\"key\",\"shape\":{\"kind\":\"string\"}}],\"kind\":\"object\"},\"named\":{}}", "version": 1}]', NULL);
INSERT INTO atlas."atlas$shapes" VALUES ('command:Post', 4, 1, '[{"hash": "9db1dd7a8776a1d7", "shape": "{\"shape\":{\"fields\":[{\"name\":\"key\",\"shape\":{\"kind\":\"string\"}}],\"kind\":\"object\"},\"named\":{}}", "version": 1}]', NULL);
INSERT INTO atlas."atlas$shapes" VALUES ('fact:Noted', 4, 1, '[{"hash": "9db1dd7a8776a1d7", "shape": "{\"shape\":{\"fields\":[{\"name\":\"key\",\"shape\":{\"kind\":\"string\"}}],\"kind\":\"object\"},\"named\":{}}", "version": 1}]', NULL);
INSERT INTO atlas."atlas$tasks" VALUES ('01a2caa5-4fea-7002-8d5f-0376439f4e84', 19, 1, '{"claim": "dbdf12e9-b066-4cef-8eb6-60eb530f69ce", "dueAt": 1772355600668, "message": {"at": 1772355600000, "id": "01a2caa5-4fea-7002-8d5f-0376439f4e84", "type": "Post", "bytes": 19, "depth": 1, "rootId": "01a2caa5-4fe9-7001-ae3d-4f53a34f0a6a", "sender": "notes", "causeId": "01a2caa5-4fe9-7001-ae3d-4f53a34f0a6a", "payload": {"key": "delivered"}, "position": 4, "causeType": "Note", "recipient": "notes", "scheduled": false, "shapeVersion": 1}, "attempts": 1}', NULL);
INSERT INTO atlas."atlas$tasks" VALUES ('01a2caa5-4fda-7002-8a8a-661129e88489', 20, 1, '{"claim": "dc954943-2c3b-4a44-bc1f-788c20a68c9a", "dueAt": 1772355600887, "message": {"at": 1772355600000, "id": "01a2caa5-4fda-7002-8a8a-661129e88489", "type": "Post", "bytes": 14, "depth": 1, "rootId": "01a2caa5-4e8d-7001-b9fe-86f23324849d", "sender": "notes", "causeId": "01a2caa5-4e8d-7001-b9fe-86f23324849d", "payload": {"key": "dead"}, "position": 2, "causeType": "Note", "recipient": "notes", "scheduled": false, "shapeVersion": 1}, "attempts": 1}', NULL);
INSERT INTO atlas."atlas$timers" VALUES ('01a2caa5-4fda-7003-99b4-b22670e2bebb', 7, 1, '{"at": 1772442000000, "id": "01a2caa5-4fda-7003-99b4-b22670e2bebb", "type": "Mark", "bytes": 29, "depth": 0, "rootId": "01a2caa5-4e8d-7001-b9fe-86f23324849d", "sender": "notes", "causeId": "01a2caa5-4e8d-7001-b9fe-86f23324849d", "payload": {"key": "dead", "mark": "timer"}, "causeType": "Note", "recipient": "notes", "scheduled": true, "shapeVersion": 1}', NULL);
INSERT INTO atlas."atlas$timers" VALUES ('01a2caa5-4fea-7003-8442-219f5fa2b02a', 10, 1, '{"at": 1772442000000, "id": "01a2caa5-4fea-7003-8442-219f5fa2b02a", "type": "Mark", "bytes": 34, "depth": 0, "rootId": "01a2caa5-4fe9-7001-ae3d-4f53a34f0a6a", "sender": "notes", "causeId": "01a2caa5-4fe9-7001-ae3d-4f53a34f0a6a", "payload": {"key": "delivered", "mark": "timer"}, "causeType": "Note", "recipient": "notes", "scheduled": true, "shapeVersion": 1}', NULL);
INSERT INTO atlas."atlas$timers" VALUES ('01a2caa5-505f-7004-9bc0-cc95a33178d9', 21, 1, '{"at": 1772442000000, "id": "01a2caa5-505f-7004-9bc0-cc95a33178d9", "type": "Mark", "bytes": 33, "depth": 0, "rootId": "01a2caa5-505f-7001-857f-cdf63b659ae1", "sender": "notes", "causeId": "01a2caa5-505f-7001-857f-cdf63b659ae1", "payload": {"key": "numbered", "mark": "timer"}, "causeType": "Note", "recipient": "notes", "scheduled": true, "shapeVersion": 1}', NULL);
INSERT INTO atlas."atlas$timers" VALUES ('01a2caa5-50ff-7003-8709-5807d6f954b4', 25, 1, '{"at": 1772442000000, "id": "01a2caa5-50ff-7003-8709-5807d6f954b4", "type": "Mark", "bytes": 35, "depth": 0, "rootId": "01a2caa5-50c1-7001-a71f-c7d2bf17f9dd", "sender": "notes", "causeId": "01a2caa5-50c1-7001-a71f-c7d2bf17f9dd", "payload": {"key": "unnumbered", "mark": "timer"}, "causeType": "Note", "recipient": "notes", "scheduled": true, "shapeVersion": 1}', NULL);
INSERT INTO atlas."keys$view_4df765149102" VALUES ('dead');
INSERT INTO atlas."keys$view_4df765149102" VALUES ('delivered');
INSERT INTO atlas."keys$view_4df765149102" VALUES ('numbered');
INSERT INTO atlas.notes VALUES ('dead', 8, 1, '{"text": "dead 😀", "marks": []}', NULL);
INSERT INTO atlas.notes VALUES ('delivered', 16, 1, '{"text": "delivered 😀", "marks": ["reaction"]}', NULL);
INSERT INTO atlas.notes VALUES ('numbered', 22, 1, '{"text": "numbered 😀", "marks": []}', NULL);
INSERT INTO atlas.notes VALUES ('unnumbered', 26, 1, '{"text": "unnumbered 😀", "marks": []}', NULL);
SELECT pg_catalog.setval('atlas."atlas$outbox_id_seq"', 4, true);
SELECT pg_catalog.setval('atlas."atlas$versions"', 26, true);
ALTER TABLE ONLY atlas."atlas$contracts"
    ADD CONSTRAINT "atlas$contracts_pkey" PRIMARY KEY (key);
ALTER TABLE ONLY atlas."atlas$cursors"
    ADD CONSTRAINT "atlas$cursors_pkey" PRIMARY KEY (key);
ALTER TABLE ONLY atlas."atlas$dead_letters"
    ADD CONSTRAINT "atlas$dead_letters_pkey" PRIMARY KEY (key);
ALTER TABLE ONLY atlas."atlas$format"
    ADD CONSTRAINT "atlas$format_pkey" PRIMARY KEY (single);
ALTER TABLE ONLY atlas."atlas$keys"
    ADD CONSTRAINT "atlas$keys_pkey" PRIMARY KEY (key);
ALTER TABLE ONLY atlas."atlas$log"
    ADD CONSTRAINT "atlas$log_pkey" PRIMARY KEY ("position");
ALTER TABLE ONLY atlas."atlas$outbox"
    ADD CONSTRAINT "atlas$outbox_pkey" PRIMARY KEY (id);
ALTER TABLE ONLY atlas."atlas$processes"
    ADD CONSTRAINT "atlas$processes_pkey" PRIMARY KEY (key);
ALTER TABLE ONLY atlas."atlas$receipts"
    ADD CONSTRAINT "atlas$receipts_pkey" PRIMARY KEY (key);
ALTER TABLE ONLY atlas."atlas$shapes"
    ADD CONSTRAINT "atlas$shapes_pkey" PRIMARY KEY (key);
ALTER TABLE ONLY atlas."atlas$tasks"
    ADD CONSTRAINT "atlas$tasks_pkey" PRIMARY KEY (key);
ALTER TABLE ONLY atlas."atlas$ticks"
    ADD CONSTRAINT "atlas$ticks_pkey" PRIMARY KEY (key);
ALTER TABLE ONLY atlas."atlas$timers"
    ADD CONSTRAINT "atlas$timers_pkey" PRIMARY KEY (key);
ALTER TABLE ONLY atlas."keys$view_4df765149102"
    ADD CONSTRAINT "keys$view_4df765149102_pkey" PRIMARY KEY (key);
ALTER TABLE ONLY atlas.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (key);
CREATE INDEX "atlas$dead_letters$index_08e6914d" ON atlas."atlas$dead_letters" USING btree ((((
CASE shape_version
    WHEN 1 THEN value
    ELSE (upgraded -> '1'::text)
END -> 'rootId'::text) #>> '{}'::text[])) COLLATE "C", key);
CREATE INDEX "atlas$dead_letters$index_0b212cba" ON atlas."atlas$dead_letters" USING btree ((
CASE jsonb_typeof((
    CASE shape_version
        WHEN 1 THEN value
        ELSE (upgraded -> '1'::text)
    END -> 'at'::text))
    WHEN 'number'::text THEN ((
    CASE shape_version
        WHEN 1 THEN value
        ELSE (upgraded -> '1'::text)
    END -> 'at'::text))::double precision
    ELSE NULL::double precision
END), key);
CREATE INDEX "atlas$dead_letters$index_34134915" ON atlas."atlas$dead_letters" USING btree ((((
CASE shape_version
    WHEN 1 THEN value
    ELSE (upgraded -> '1'::text)
END -> 'view'::text) #>> '{}'::text[])) COLLATE "C", key);
CREATE INDEX "atlas$dead_letters$index_7d60f24a" ON atlas."atlas$dead_letters" USING btree ((((
CASE shape_version
    WHEN 1 THEN value
    ELSE (upgraded -> '1'::text)
END -> 'code'::text) #>> '{}'::text[])) COLLATE "C", key);
CREATE INDEX "atlas$dead_letters$index_aff7eea3" ON atlas."atlas$dead_letters" USING btree (key) WHERE ((shape_version <> 1) AND ((upgraded -> '1'::text) IS NULL));
CREATE INDEX "atlas$log_commands" ON atlas."atlas$log" USING btree (at) WHERE (topic <> type);
CREATE INDEX "atlas$log_roots" ON atlas."atlas$log" USING btree (root_id);
CREATE INDEX "atlas$receipts$index_7e5b69bf" ON atlas."atlas$receipts" USING btree ((
CASE jsonb_typeof((
    CASE shape_version
        WHEN 1 THEN value
        ELSE (upgraded -> '1'::text)
    END -> 'expiresAt'::text))
    WHEN 'number'::text THEN ((
    CASE shape_version
        WHEN 1 THEN value
        ELSE (upgraded -> '1'::text)
    END -> 'expiresAt'::text))::double precision
    ELSE NULL::double precision
END), key);
CREATE INDEX "atlas$receipts$index_aff7eea3" ON atlas."atlas$receipts" USING btree (key) WHERE ((shape_version <> 1) AND ((upgraded -> '1'::text) IS NULL));
CREATE INDEX "atlas$tasks$index_54cfeedc" ON atlas."atlas$tasks" USING btree ((
CASE jsonb_typeof((
    CASE shape_version
        WHEN 1 THEN value
        ELSE (upgraded -> '1'::text)
    END -> 'dueAt'::text))
    WHEN 'number'::text THEN ((
    CASE shape_version
        WHEN 1 THEN value
        ELSE (upgraded -> '1'::text)
    END -> 'dueAt'::text))::double precision
    ELSE NULL::double precision
END), key);
CREATE INDEX "atlas$tasks$index_aff7eea3" ON atlas."atlas$tasks" USING btree (key) WHERE ((shape_version <> 1) AND ((upgraded -> '1'::text) IS NULL));
CREATE INDEX "atlas$timers$index_08e6914d" ON atlas."atlas$timers" USING btree ((((
CASE shape_version
    WHEN 1 THEN value
    ELSE (upgraded -> '1'::text)
END -> 'rootId'::text) #>> '{}'::text[])) COLLATE "C", key);
CREATE INDEX "atlas$timers$index_0b212cba" ON atlas."atlas$timers" USING btree ((
CASE jsonb_typeof((
    CASE shape_version
        WHEN 1 THEN value
        ELSE (upgraded -> '1'::text)
    END -> 'at'::text))
    WHEN 'number'::text THEN ((
    CASE shape_version
        WHEN 1 THEN value
        ELSE (upgraded -> '1'::text)
    END -> 'at'::text))::double precision
    ELSE NULL::double precision
END), key);
CREATE INDEX "atlas$timers$index_aff7eea3" ON atlas."atlas$timers" USING btree (key) WHERE ((shape_version <> 1) AND ((upgraded -> '1'::text) IS NULL));
CREATE INDEX "notes$index_1d3d3f5b" ON atlas.notes USING btree ((((
CASE shape_version
    WHEN 1 THEN value
    ELSE (upgraded -> '1'::text)
END -> 'text'::text) #>> '{}'::text[])) COLLATE "C", key);
CREATE INDEX "notes$index_aff7eea3" ON atlas.notes USING btree (key) WHERE ((shape_version <> 1) AND ((upgraded -> '1'::text) IS NULL));
