// The Citus cluster that CITUS_URL names. Its coordinator and workers must take connections from here as the same user.
import { describe, onTestFinished } from 'vitest';
import { freshName, sql } from '../support/postgres.js';

export const citusUrl = process.env.CITUS_URL as string;

export const describeCitus = describe.skipIf(!citusUrl);

export function onCitus(text: string, values?: unknown[]) {
  return sql(text, values, citusUrl);
}

/** The cluster outlives the test, so the schema and those of its partitions are dropped. Call it before opening a store. */
export function dropAfterwards(schema = freshName()) {
  onTestFinished(async () => {
    const made = await onCitus('SELECT quote_ident(nspname) AS name FROM pg_namespace WHERE starts_with(nspname, $1)', [
      schema,
    ]);
    for (const { name } of made) await onCitus(`DROP SCHEMA ${name} CASCADE`);
  });
  return schema;
}
