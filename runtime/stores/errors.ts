import type { Lock, Ref } from './store.js';

/** Nothing was committed, because a record had changed or could not be locked. */
export class Conflict extends Error {
  /** `stale` is the first changed record; there is none after a deadlock or a lock timeout. */
  constructor(readonly stale?: Ref) {
    super('another commit got in the way');
  }
}

/** Nothing was committed, because another session holds what was needed. */
export class Locked extends Conflict {
  /** There are no `locks` if they are gone already, or are on something that Atlas does not know, such as a trigger's table. */
  constructor(readonly locks: readonly Lock[]) {
    super();
    const what = new Set(locks.map(({ table, key }) => `${key === undefined ? 'the table' : 'a record of'} ${table}`));
    this.message = `another session holds a lock${what.size > 0 ? ` on ${[...what].join(' and ')}` : ''}`;
  }
}

/** Nothing was committed, because a table has rules that its writer did not know of. */
export class RulesChanged extends Error {}

/** Nothing was committed, because the database cannot hold one of the values. */
export class StoreRejected extends Error {
  constructor(readonly sqlState: string) {
    super(`the database cannot hold a value (SQLSTATE ${sqlState})`);
  }
}

/** A read was cancelled at its time limit. The database itself is well. */
export class TooSlow extends Error {
  constructor(limitMs: number) {
    super(`it was cancelled, since its reads may take at most ${limitMs} ms`);
  }
}

/** A SQL read raised an error, or met a store that runs no SQL. The message holds no value. */
export class SelectFailed extends Error {}

/** The database is unreachable or failed. A commit may or may not have happened. */
export class StoreFailed extends Error {
  constructor(
    message: string,
    readonly timedOut = false,
  ) {
    super(message);
  }
}

/** The database can be read but takes no writes: it is read-only or full, or guards against wraparound. */
export class Unwritable extends StoreFailed {}

/** The role that is connected lacks a right. */
export class Denied extends StoreFailed {}

export class MayNotMigrate extends Denied {
  constructor(cause: string) {
    super(`this role may not migrate (${cause})`);
  }
}

/** This code may not run on this database. Trying again does not help. */
export class Refused extends Error {}
