// The Citus cluster that CITUS_URL names, as a superuser. It needs two workers, which take the same login from here.
import pg from 'pg';
import { describe, expect, onTestFinished } from 'vitest';
import { freshName, sql } from '../support/postgres.js';

export const citusUrl = process.env.CITUS_URL as string;

export function describeCitus(name: string, tests: () => void) {
  if (!citusUrl) process.stderr.write(`SKIPPED: ${name}, as CITUS_URL names no cluster. See docs/scaling.md.\n`);
  describe.skipIf(!citusUrl)(name, { timeout: 600_000 }, tests);
}

export function onCitus(text: string, values?: unknown[]) {
  return sql(text, values, citusUrl);
}

/**
 * The cluster outlives the test, so the schema and those of its partitions are dropped. Call it before opening a store.
 * A table that stayed on the coordinator works as on plain PostgreSQL and would prove nothing, so it fails the test.
 */
export function dropAfterwards(schema = freshName()) {
  onTestFinished(async () => {
    const made = await onCitus('SELECT quote_ident(nspname) AS name FROM pg_namespace WHERE starts_with(nspname, $1)', [
      schema,
    ]);
    const undistributed = await onCitus(
      `SELECT c.oid::regclass::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
       WHERE starts_with(nspname, $1) AND relkind = 'r' AND c.oid NOT IN (SELECT logicalrelid FROM pg_dist_partition)`,
      [schema],
    );
    for (const { name } of made) await onCitus(`DROP SCHEMA ${name} CASCADE`);
    expect(undistributed).toEqual([]);
  });
  return schema;
}

/** The worker that has a table's rows, and the name under which it has them. It fails if the table is not distributed. */
export async function placeOf(schema: string, table = 'atlas$outbox') {
  const [{ shard_name, nodename, nodeport }] = await onCitus(
    `SELECT shard_name, nodename, nodeport FROM citus_shards WHERE table_name = format('%I.%I', $1::text, $2::text)::regclass`,
    [schema, table],
  );
  const url = Object.assign(new URL(citusUrl), { hostname: nodename, port: String(nodeport) }).href;
  return { shard: shard_name as string, node: `${nodename}:${nodeport}`, url };
}

/** Moves a schema, online, to a worker that does not have `beside`. */
export async function moveAway(schema: string, beside = schema) {
  const { node } = await placeOf(beside);
  if ((await placeOf(schema)).node !== node) return;
  await onCitus(
    `SELECT citus_schema_move(quote_ident($1)::regnamespace, nodename, nodeport) FROM (
       SELECT * FROM pg_dist_node WHERE groupid > 0 AND isactive AND nodename || ':' || nodeport <> $2 LIMIT 1
     ) other`,
    [schema, node],
  );
}

/** An open transaction on the worker alone, which is what remains of a commit whose session on the coordinator has ended. */
export async function beginOnWorker(schema: string, table: string) {
  const { url, shard } = await placeOf(schema, table);
  const client = new pg.Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query('BEGIN');
  return (text: string, values?: unknown[]) => client.query(text.replace('$shard', shard), values);
}
