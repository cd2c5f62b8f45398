// A missing right would otherwise show only when a command or query first needs it, in a process that says it is ready.
import { groupBy } from '../../support/objects.js';
import { Refused } from '../errors.js';
import type { Table } from '../table.js';
import { applyName, rulesName } from './apply.js';
import type { Connection } from './driver.js';
import { inSchema } from './sql.js';

function isWanted(name: string): string {
  return `CASE $2::text WHEN 'null' THEN starts_with(${name}, 'atlas$') ELSE ${name}::text IN (SELECT jsonb_array_elements_text(nullif($2::text, 'null')::jsonb)) END`;
}

/** A session that takes no writes needs only to read. An identity column's sequence needs no right of its own. */
const MISSING = `WITH home AS (SELECT oid, nspname, nspowner FROM pg_namespace WHERE nspname = $1::text),
  session AS (SELECT current_setting('transaction_read_only') = 'off' AS writes),
  missing (place, rights, kind, name, owner) AS (
    SELECT 1, 'USAGE', 'SCHEMA', quote_ident(nspname), nspowner FROM home WHERE NOT has_schema_privilege(oid, 'USAGE')
    UNION ALL SELECT 2, 'SELECT, INSERT, UPDATE, DELETE', 'TABLE', format('%I.%I', nspname, relname), relowner
    FROM session, home JOIN pg_class c ON c.oid = ${inSchema('pg_class')} WHERE relkind IN ('r', 'p') AND ${isWanted('relname')}
    AND EXISTS (SELECT FROM unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) AS needed
      WHERE (writes OR needed = 'SELECT') AND NOT has_table_privilege(c.oid, needed))
    UNION ALL SELECT 3, 'USAGE', 'SEQUENCE', format('%I.%I', nspname, relname), relowner
    FROM session, home JOIN pg_class c ON c.oid = ${inSchema('pg_class')} WHERE writes AND ${isWanted('relname')}
    AND CASE relkind WHEN 'S' THEN NOT has_sequence_privilege(c.oid, 'USAGE, UPDATE') END
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'i')
    UNION ALL SELECT 4, 'EXECUTE', 'FUNCTION', format('%I.%I', nspname, proname), proowner
    FROM session, home JOIN pg_proc p ON p.oid = ${inSchema('pg_proc')}
    WHERE writes AND ${isWanted('proname')} AND NOT has_function_privilege(p.oid, 'EXECUTE'))
  SELECT rights, kind, name, pg_get_userbyid(owner)::text, quote_ident(current_user) FROM missing ORDER BY place, name`;

/** Looks at the schema and at what exists of `tables` and `functions`, or else of Atlas's own objects. */
export async function refuseMissingRights(
  connection: Connection,
  schema: string,
  tables?: readonly Table[],
  functions: readonly string[] = [],
): Promise<void> {
  const names = tables?.flatMap(({ name }) => [name, applyName(name), rulesName(name)]).concat(functions);
  const rows = await connection.query(MISSING, [schema, JSON.stringify(names ?? null)]);
  const [[, kind, name, owner, role] = []] = rows;
  if (!kind) return;
  const grants = [...groupBy(rows, ([rights, kind]) => `${rights} ON ${kind}`)].map(
    ([what, found]) => `GRANT ${what} ${found.map((row) => row[2]).join(', ')} TO ${role};`,
  );
  throw new Refused(
    `The role ${role} lacks rights on the ${kind.toLowerCase()} ${name}, which ${owner} owns. ` +
      `As its owner or an administrator, run: ${grants.join(' ')}`,
  );
}
