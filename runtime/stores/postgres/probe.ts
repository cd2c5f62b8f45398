// Asks which records and tables another session holds. The function is part of the storage format.

import { groupBy } from '../../support/objects.js';
import type { Lock } from '../store.js';
import type { Connection } from './driver.js';
import { dollarQuoted, literal, ownName, Parameters, qualified } from './sql.js';

/** What a statement must be able to lock. A `key` is compared with its `column`, as a `type`. */
export interface Needed extends Pick<Lock, 'table' | 'key' | 'need'> {
  readonly view?: { readonly column: string; readonly type: string } | undefined;
}

const NAME = 'atlas$locked';
const UNDO = 'AT000';

/**
 * Tries the locks of each group, [table, need, keys, a view's key column, its type], and gives them up again at once.
 * It waits `wait` ms for the first group's and not for the others'. A row with no key stands for the whole table.
 * An absent key is held by whoever is inserting it, which only another insert can find out.
 */
export function createProbe(schema: string): string {
  const body = `DECLARE
  one jsonb; name text; field text; keys text[]; free text[]; present text[]; target text; chosen text; waits boolean;
BEGIN
  FOR at IN 0 .. jsonb_array_length(groups) - 1 LOOP
    one := groups -> at; place := at; waits := at = 0 AND wait > 0;
    name := format('%I.%I', ${literal(schema)}, one ->> 0); field := COALESCE(one ->> 3, 'key');
    keys := ARRAY(SELECT jsonb_array_elements_text(one -> 2));
    PERFORM set_config('lock_timeout', CASE WHEN waits THEN wait ELSE 1 END::text, true);
    BEGIN
      held := NULL;
      EXECUTE format('LOCK %s IN %s MODE', name,
        CASE one ->> 1 WHEN 'read' THEN 'ACCESS SHARE' WHEN 'check' THEN 'ROW SHARE' ELSE 'ROW EXCLUSIVE' END);
      IF cardinality(keys) > 0 THEN
        PERFORM ${ownName(schema, 'enter')}(CASE WHEN waits THEN wait ELSE 1 END::text);
        IF waits THEN held := keys[1]; END IF;
        chosen := format('SELECT %I::text FROM %s WHERE %I = ANY ($1::%s[])', field, name, field, COALESCE(one ->> 4, 'text'));
        EXECUTE format('SELECT ARRAY(%s FOR %s %s), ARRAY(%1$s)', chosen,
          CASE one ->> 1 WHEN 'check' THEN 'SHARE' ELSE 'UPDATE' END, CASE WHEN NOT waits THEN 'SKIP LOCKED' END)
        INTO free, present USING keys;
        RETURN QUERY SELECT at, unnest(present) EXCEPT SELECT at, unnest(free);
        FOR target IN SELECT unnest(keys) WHERE one ->> 3 IS NULL EXCEPT SELECT unnest(present) LOOP
          BEGIN
            EXECUTE format('INSERT INTO %s VALUES ($1, 0, 0, ''null'') ON CONFLICT DO NOTHING', name) USING target;
            RAISE SQLSTATE '${UNDO}';
          EXCEPTION
            WHEN lock_not_available THEN held := target; RETURN NEXT;
            WHEN SQLSTATE '${UNDO}' THEN NULL;
          END;
        END LOOP;
      END IF;
      RAISE SQLSTATE '${UNDO}';
    EXCEPTION
      WHEN lock_not_available THEN RETURN NEXT;
      WHEN SQLSTATE '${UNDO}' OR serialization_failure THEN NULL;
    END;
  END LOOP;
END`;
  return `CREATE OR REPLACE FUNCTION ${qualified(schema, NAME)}(groups jsonb, wait integer)
RETURNS TABLE (place integer, held text) LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS ${dollarQuoted(body)}`;
}

/** Those that are locked, each as itself or, with no key, as its table. It waits `waitMs` for the first alone. */
export async function findLocked(
  connection: Connection,
  schema: string,
  needed: readonly Needed[],
  waitMs = 0,
): Promise<Needed[]> {
  const awaited = waitMs > 0 ? needed[0] : undefined;
  const groups = [...groupBy(needed, (one) => (one === awaited ? '' : `${one.need} ${one.table}`)).values()];
  const parameters = new Parameters();
  const list = groups.map((group) => {
    const { table, need } = group[0] as Needed;
    const view = group.find((one) => one.view)?.view;
    return [table, need, group.flatMap(({ key }) => key ?? []), view?.column, view?.type];
  });
  const rows = await connection.query(
    `SELECT place::text, held FROM ${qualified(schema, NAME)}(${parameters.json(list)}, ${waitMs})`,
    parameters.values,
  );
  return rows.map(([place, key]) => ({ ...(groups[Number(place)]?.[0] as Needed), key: key ?? undefined }));
}
