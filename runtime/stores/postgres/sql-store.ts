import type { Commit, Session, Store } from '../store.js';
import { commit, indexUpgraded, isOneStatement, lock } from './commit.js';
import type { Connection, Driver } from './driver.js';
import { openSchema } from './format.js';
import { descendants, pruneLog, readLog, sequence, topics } from './log.js';
import { page } from './page.js';
import { prepareTables } from './prepare.js';
import { load } from './rows.js';

function session(connection: Connection, schema: string): Session {
  return {
    load: (refs) => load(connection, schema, refs),
    page: (query) => page(connection, schema, query),
    index: (table, upgraded) => indexUpgraded(connection, schema, table, upgraded),
    commit: (changes) => commit(connection, schema, changes),
  };
}

/** The store on PostgreSQL's SQL, whether a server or PGlite runs it. */
export function sqlStore(driver: Driver, schema: string): Store {
  let users = 0;
  return {
    ...session(driver, schema),
    timeoutMs: driver.timeoutMs,
    commit: (changes: Commit) =>
      isOneStatement(changes)
        ? commit(driver, schema, changes, driver.lockTimeoutMs)
        : driver.transaction((connection) => commit(connection, schema, changes)),
    locked: (refs, work) =>
      driver.transaction(async (connection) => {
        await lock(connection, schema, refs);
        return work(session(connection, schema));
      }),
    open: (create) => openSchema(driver, schema, create),
    prepare: (tables, create) => prepareTables(driver, schema, tables, create),
    sequence: () => sequence(driver, schema),
    readLog: (query) => readLog(driver, schema, query),
    topics: (after, upTo) => topics(driver, schema, after, upTo),
    descendants: (rootId, limit) => descendants(driver, schema, rootId, limit),
    pruneLog: (cursors, before) => pruneLog(driver, schema, cursors, before),
    notify: (subject) => driver.notify(subject),
    listen: (hear) => driver.listen(hear),
    retain() {
      users++;
      return async () => {
        if (--users === 0) await driver.close();
      };
    },
  };
}
