// Makes a database ready for this release. Any number of processes may do so at once.

import { CursorSeal } from '../reads/cursor-seal.js';
import type { Services } from '../services/services.js';
import { Refused } from '../stores/errors.js';
import { type Cursor, type KnownShape, OWN } from '../stores/own-tables.js';
import { loadOne, readAll } from '../stores/scan.js';
import { commandTopic } from '../stores/store.js';
import type { RecordTable } from '../stores/table.js';
import { own } from '../support/objects.js';
import { transact } from '../transaction/transact.js';
import { checkCompatibility, type Stock } from './compatibility.js';
import { type Release, releaseOf } from './contract.js';
import type { Peers, Presence } from './presence.js';

/** From a record's value to its next one. Giving back the same value changes nothing. */
type Update<T> = (current: T | undefined) => T | undefined;

/** Touches only the records that need it, going by `known`, so that a plain restart disturbs no running process. */
async function updateAll<T>(
  services: Services,
  table: RecordTable<T>,
  known: Map<string, T>,
  updates: ReadonlyMap<string, Update<T>>,
): Promise<void> {
  const needed = [...updates].filter(
    ([key, update]) => JSON.stringify(update(known.get(key))) !== JSON.stringify(known.get(key)),
  );
  if (needed.length === 0) return;
  const results = await transact(services, async (transaction) => {
    transaction.wantAll(
      table,
      needed.map(([key]) => key),
    );
    for (const [key, update] of needed) transaction.set(table, key, update(await transaction.get(table, key)));
    return needed.map(([key]) => transaction.entry(table, key));
  });
  for (const { key, value } of results) if (value) known.set(key, value);
}

function shapeUpdates(
  release: Release,
  spent: ReadonlyMap<string, readonly string[]>,
  peers: readonly Peers[],
): Map<string, Update<readonly KnownShape[]>> {
  const subjects = new Set([...release.subjects.keys(), ...spent.keys()]);
  return new Map(
    [...subjects].map((subject) => [
      subject,
      (current = []) => {
        // A shape with no value left is forgotten, unless a running process may still write one.
        const isLive = (hash: string): boolean => peers.some((seen) => seen.shapesOf(subject).includes(hash));
        const kept = current.filter(({ hash }) => !spent.get(subject)?.includes(hash) || isLive(hash));
        const written = release.subjects.get(subject)?.written;
        if (written && !kept.some(({ hash }) => hash === written.hash)) kept.push(written);
        return kept.length > 0 ? kept : undefined;
      },
    ]),
  );
}

/** A new view starts at the beginning of the log, and a new reaction at its head. */
function cursorUpdates({ catalog }: Services, head: number): Map<string, Update<Cursor>> {
  const updates = new Map<string, Update<Cursor>>();
  for (const { table } of catalog.views.values())
    updates.set(table.name, (cursor) => cursor ?? { position: 0, build: 1, wholeAt: head });
  for (const [capability, reactions] of catalog.reactions) {
    updates.set(commandTopic(capability), (cursor = { position: head, since: {} }) => {
      const added = [...reactions.keys()]
        .filter((fact) => own(cursor.since, fact) === undefined)
        .map((fact) => [fact, head]);
      return { ...cursor, since: { ...cursor.since, ...Object.fromEntries(added) } };
    });
  }
  return updates;
}

function cursorSeal(services: Services): Promise<CursorSeal> {
  return transact(services, async (transaction) => {
    const known = await transaction.get(OWN.keys, 'pages');
    const secret = known ?? services.newSecret();
    if (!known) transaction.set(OWN.keys, 'pages', secret);
    return new CursorSeal(secret);
  });
}

/** Refuses a release that cannot run on what is stored, and otherwise makes sure of its tables and indexes. */
async function checkAndPrepare(
  services: Services,
  presence: Presence,
  create: boolean,
): Promise<Stock & { readonly spent: Map<string, string[]> }> {
  const { store, catalog } = services;
  const release = releaseOf(catalog);
  await services.head();
  const stock: Stock = {
    shapes: await readAll(store, OWN.shapes),
    cursors: await readAll(store, OWN.cursors),
    ranBefore: (await loadOne(store, OWN.contracts, release.hash)) !== undefined,
    peers: await presence.peers(),
  };
  const spent = await checkCompatibility(services, release, stock);
  const missing = await store.prepare(catalog.tables, create);
  if (missing.length > 0) {
    throw new Refused(
      `The database lacks tables or indexes for ${missing.join(', ')}. Run \`atlas migrate\`, or call migrate().`,
    );
  }
  return { ...stock, spent };
}

/** With `create` false, it refuses a release that is new here, and so deploys nothing. Gives the cursors. */
export async function migrate(services: Services, presence: Presence, create: boolean): Promise<Map<string, Cursor>> {
  const { store, catalog } = services;
  const release = releaseOf(catalog);
  const from = await store.open(create, () => checkAndPrepare(services, presence, create));
  if (from)
    services.log({
      level: 'warn',
      message: `the database has moved on from storage format ${from}, and earlier versions of Atlas can no longer use it`,
    });
  const stock = await checkAndPrepare(services, presence, create);
  if (!stock.ranBefore && !create)
    throw new Refused('The database has not been migrated for this release. Run `atlas migrate`, or call migrate().');
  if (!stock.ranBefore)
    await transact(services, async (transaction) => transaction.set(OWN.contracts, release.hash, release.contract));
  services.cursorSeal = await cursorSeal(services);
  // This comes before the head is taken, so that a process which reaches a later message knows what this one handles.
  await presence.announce();
  const head = await services.head();
  const cursors = await readAll(store, OWN.cursors);
  const peers = await presence.peers();
  await updateAll(
    services,
    OWN.shapes,
    new Map(stock.shapes),
    shapeUpdates(release, stock.spent, [stock.peers, peers]),
  );
  await updateAll(services, OWN.cursors, cursors, cursorUpdates(services, head));
  return cursors;
}
