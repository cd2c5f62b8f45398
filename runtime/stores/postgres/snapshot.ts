// One snapshot over a partition and the base, which under Citus may be on two servers that share none.
import { isDeepStrictEqual } from 'node:util';
import { Conflict } from '../errors.js';
import type { Session, SnapshotUse, Wanted } from '../store.js';
import type { Connection, Driver, Reading, Row } from './driver.js';
import { homeRow } from './placement.js';
import { identifier, qualified, schemaOf, type Value } from './sql.js';

/** Loads the records of the base by a statement of their own, so that a change in the partition repeats nothing. */
function loadingApart(session: Session, connection: Connection, base: string): Session {
  return {
    ...session,
    // What SQL takes from a table is not known, so a digest of all its versions stands for that.
    async select(query) {
      for (const { table } of query.select.tables.filter(({ table }) => table.isGlobal))
        await connection.query(
          `SELECT sum(hashtextextended(key, version))::text FROM ${qualified(base, table.name)}`,
          [],
        );
      return session.select(query);
    },
    async load(refs) {
      const found = new Map<Wanted, Awaited<ReturnType<Session['load']>>[number]>();
      for (const isGlobal of [true, false]) {
        const part = refs.filter(({ table }) => (table.isGlobal === true) === isGlobal);
        for (const [at, stored] of (await session.load(part)).entries()) found.set(part[at] as Wanted, stored);
      }
      return refs.map((ref) => found.get(ref));
    },
  };
}

/**
 * The base's snapshot is taken first. If what was read there is still the same afterwards, it was so too when the
 * partition's was taken, and all of it shows that moment.
 */
export async function snapshot<T>(
  driver: Driver,
  schema: string,
  sessionOn: (connection: Connection) => Session,
  work: (session: Session) => Promise<T>,
  use: Reading & SnapshotUse,
): Promise<T> {
  const base = schemaOf(schema, 0);
  if (!use.readsGlobal || base === schema) return driver.snapshot((connection) => work(sessionOn(connection)), use);

  const reading = { waitMs: use.waitMs };
  const ofBase: { text: string; values: readonly Value[] | undefined; rows: Row[] }[] = [];
  const result = await driver.snapshot(async (connection) => {
    const [[citus] = []] = await connection.query(
      `SELECT current_setting('citus.version', true) FROM ${homeRow(base)}`,
      [],
    );
    if (!citus) return work(sessionOn(connection));
    const query: Connection['query'] = async (text, values) => {
      const rows = await connection.query(text, values);
      if (text.includes(`${identifier(base)}.`)) ofBase.push({ text, values, rows });
      return rows;
    };
    return work(loadingApart(sessionOn({ query }), { query }, base));
  }, reading);
  if (ofBase.length > 0)
    await driver.snapshot(async (connection) => {
      for (const { text, values, rows } of ofBase)
        if (!isDeepStrictEqual(await connection.query(text, values), rows)) throw new Conflict();
    }, reading);
  return result;
}
