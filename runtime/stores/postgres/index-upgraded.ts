import type { Stored } from '../store.js';
import type { RecordTable } from '../table.js';
import type { Connection } from './driver.js';
import { Parameters, qualified } from './sql.js';

/** It waits for no lock, and so is in no deadlock. A record that it passes over is being rewritten anyway. */
export async function indexUpgraded(
  connection: Connection,
  schema: string,
  table: RecordTable,
  upgraded: readonly Stored[],
): Promise<void> {
  const name = qualified(schema, table.name);
  const parameters = new Parameters();
  await connection.query(
    `WITH current AS (
       SELECT stored.key, given.value FROM jsonb_to_recordset(${parameters.json(upgraded)}) AS given (key text, version bigint, value jsonb),
       LATERAL (SELECT key FROM ${name} WHERE key = given.key COLLATE "C" AND version = given.version FOR UPDATE SKIP LOCKED) stored
     )
     UPDATE ${name} target SET upgraded = COALESCE(upgraded, '{}') || jsonb_build_object('${table.shapeVersion}', current.value)
     FROM current WHERE target.key = current.key AND target.key = ANY (${parameters.list(
       upgraded.map(({ key }) => key),
       'text',
     )})`,
    parameters.values,
  );
}
