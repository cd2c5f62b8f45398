import { Refused } from '../errors.js';
import { LocalHints } from '../local-hints.js';
import { OWN } from '../own-tables.js';
import type { Session, Store } from '../store.js';
import { MemoryLog } from './log.js';
import { MemoryTables } from './tables.js';

/** For tests and simulation. Several runtimes may share one, and its data outlives them. */
export function memory(): Store {
  const tables = new MemoryTables();
  const log = new MemoryLog();
  const hints = new LocalHints();
  let created = false;
  /** One lock stands for all records. */
  let lock: Promise<unknown> | undefined;

  const session: Session = {
    load: async (refs) => refs.map((ref) => tables.get(ref)),
    page: async (query) => tables.page(query),
    pages: async (queries) => queries.map((query) => tables.page(query)),
    index: async (table, upgraded) => tables.index(table, upgraded),
    async commit(changes) {
      const versions = tables.apply(changes);
      for (const message of changes.messages ?? []) log.append(message);
      return versions;
    },
  };

  return {
    ...session,
    async commit(changes) {
      while (lock) await lock;
      return session.commit(changes);
    },
    async locked(_refs, work) {
      while (lock) await lock;
      const result = Promise.resolve(session).then(work);
      const unlock = (): void => {
        lock = undefined;
      };
      lock = result.then(unlock, unlock);
      return result;
    },
    async open(create) {
      created ||= create;
      if (!created) throw new Refused('This store has not been migrated. Call migrate().');
      return undefined;
    },
    async prepare(wanted, create) {
      if (create) for (const table of wanted) tables.rowsOf(table);
      return wanted.filter((table) => !tables.has(table)).map(({ name }) => name);
    },
    async drop(_kept, dropped, { subjects }) {
      const refs = [...subjects.values()].map((key) => ({ table: OWN.shapes, key }));
      tables.apply({
        records: refs.map((ref) => ({ ...ref, expect: tables.get(ref)?.version ?? 0, action: 'remove' })),
      });
      return { tables: dropped.filter((name) => tables.drop(name)), indexes: [] };
    },
    rulesOf: async (wanted) => wanted.map(({ name }) => tables.rules.get(name) ?? ''),
    async changeRules({ name }, change) {
      tables.rules.set(name, change(tables.rules.get(name) ?? ''));
    },
    estimate: async (table) => tables.rowsOf(table).size,
    sequence: async () => ({ head: log.head, now: Date.now(), incarnation: '' }),
    readLog: async (query) => log.read(query),
    topics: async (after, upTo) => log.topics(after, upTo),
    descendants: async (rootId, limit) => log.descendants(rootId, limit),
    pruneLog: async (cursors, before) => log.prune(cursors, before),
    notify: (subject) => hints.notify(subject),
    listen: (hear) => hints.listen(hear),
    retain: () => async () => {},
  };
}
