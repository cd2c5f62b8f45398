// Brings a release into a database, or makes sure that it has been brought in. Any number of processes may do so at once.
import { endUnwantedRules, lackingRules } from '../rules/deploy.js';
import { searchForDuplicates } from '../rules/duplicates.js';
import { overseerOf } from '../services/overseer.js';
import type { Services } from '../services/services.js';
import { Refused } from '../stores/errors.js';
import { type Contract, type Cursor, type Deployed, type KnownShape, LATEST, OWN } from '../stores/own-tables.js';
import { countAll, loadOne, readAll, scan } from '../stores/scan.js';
import type { Stored } from '../stores/store.js';
import { DatabaseSecret } from '../support/secret.js';
import { FENCE } from '../tenants/directory.js';
import { transact } from '../transaction/transact.js';
import type { Transaction } from '../transaction/transaction.js';
import { checkCompatibility, type Stock } from './compatibility.js';
import { releaseOf } from './contract.js';
import { recordPartitions, refuseLostPartitions, storedPartitions } from './partitions.js';
import type { Peers, Presence } from './presence.js';
import { checkScopes } from './scopes.js';
import { deploySubscriptions } from './subscriptions.js';

/**
 * What a process may do about its release. It may `deploy` it; or it may only `join` one that was deployed at some
 * time, as a server with `migrate: false` does; or, to `operate`, its very code must be what is deployed now.
 */
export type Role = 'deploy' | 'join' | 'operate';

interface Checked extends Stock {
  /** By subject: the hashes of earlier shapes of which no value is left. */
  readonly spent: ReadonlyMap<string, readonly string[]>;
}

const MIGRATE = 'Run `atlas migrate`, or call migrate().';

/** The last release of storage format 1, for as long as no later one has been deployed. Only later ones list their views. */
async function lastOfFormat1({ store }: Services): Promise<Contract[]> {
  let last: Stored<Contract> | undefined;
  for await (const rows of scan(store, OWN.contracts)) {
    if (rows.some(({ value }) => value.views)) return [];
    for (const row of rows) if (row.version > (last?.version ?? 0)) last = row;
  }
  return last ? [last.value] : [];
}

async function lastDeployed({ store }: Services): Promise<Contract | undefined> {
  // A database that has only ever had storage format 1 lacks the table.
  if ((await countAll(store, OWN.contracts)) === 0) return undefined;
  const latest = await loadOne(store, OWN.deploys, LATEST);
  return latest && (await loadOne(store, OWN.contracts, latest.value.contract))?.value;
}

/** Creates what the release needs in a partition, or only names what is missing. */
async function prepare(services: Services, create: boolean): Promise<string[]> {
  const { store, catalog } = services;
  const overseer = create ? overseerOf(services) : undefined;
  const tables = await store.prepare(catalog.tables, create, overseer);
  return [...tables, ...((await store.prepareSelects?.([...catalog.selects.values()], create, overseer)) ?? [])];
}

/** It only reads, so code that is refused changes nothing. */
async function requireDeployed(services: Services, presence: Presence, role: Role): Promise<void> {
  const { store, catalog, partition } = services;
  const { contract, code } = presence.identity;
  if (!(await loadOne(store, OWN.contracts, contract)))
    throw new Refused(`The database has not been migrated for this release. ${MIGRATE}`);
  const missing = await prepare(services, false);
  if (missing.length > 0)
    throw new Refused(`The database lacks tables or indexes for ${missing.join(', ')}. ${MIGRATE}`);
  const views = [...catalog.views.values()]
    .filter(({ table }) => partition === 0 || !table.isGlobal)
    .map(({ table }) => ({ table: OWN.cursors, key: table.name }));
  if ((await store.load(views.map((ref) => ({ ...ref, versionOnly: true })))).includes(undefined))
    throw new Refused(`A view of this release has been pruned. ${MIGRATE}`);
  if (role !== 'operate' || partition > 0) return;
  const latest = await loadOne(store, OWN.deploys, LATEST);
  const candidates = [latest?.value, ...(await presence.alive())].filter((other) => other?.contract === contract);
  // A server that calls `createRuntime` itself has no digest of its code, and is known by its contract alone.
  const codes = candidates.flatMap((other) => other?.code ?? []);
  if (candidates.length === 0 || (codes.length > 0 && !codes.some((other) => other === code)))
    throw new Refused(`This code is not the one that is deployed. To deploy it, run \`atlas migrate\`.`);
}

/** Refuses a release that cannot run on what is stored. */
async function check(services: Services, presence: Presence): Promise<Checked> {
  const { store, catalog } = services;
  const release = releaseOf(catalog);
  await services.head([]);
  const stock: Stock = {
    shapes: await readAll(store, OWN.shapes),
    cursors: await readAll(store, OWN.cursors),
    ranBefore: (await loadOne(store, OWN.contracts, release.hash)) !== undefined,
    peers: await presence.peers(),
    latest: (await lastOfFormat1(services))[0] ?? (await lastDeployed(services)),
  };
  const spent = await checkCompatibility(services, release, stock);
  await checkScopes(services, stock);
  return { ...stock, spent };
}

/** Does all that can refuse a release, and adds only tables and indexes, which harm no earlier one. */
async function checkAndPrepare(services: Services, presence: Presence): Promise<Checked> {
  const checked = await check(services, presence);
  const { cursors, ranBefore, peers } = checked;
  const others = [...peers.contracts, ...(await lastOfFormat1(services))];
  deploySubscriptions(cursors, { contract: releaseOf(services.catalog).contract, ranBefore, head: 0, others });
  await prepare(services, true);
  return checked;
}

async function recordShapes(
  services: Services,
  { shapes, spent, peers: before }: Checked,
  peers: Peers,
): Promise<void> {
  const elsewhere = [...services.catalog.collections.values()].filter(
    ({ table }) => services.partition > 0 && table.isGlobal,
  );
  const subjects = new Map(releaseOf(services.catalog).subjects);
  for (const { table } of elsewhere) subjects.delete(`collection:${table.name}`);
  const updated = (subject: string, current: readonly KnownShape[] = []): readonly KnownShape[] => {
    // A shape with no value left is forgotten, unless a running process may still write one.
    const live = [...before.shapesOf(subject), ...peers.shapesOf(subject)];
    const kept = current.filter(({ hash }) => !spent.get(subject)?.includes(hash) || live.includes(hash));
    const written = subjects.get(subject)?.written;
    return written && !kept.some(({ hash }) => hash === written.hash) ? [...kept, written] : kept;
  };
  const outdated = [...new Set([...subjects.keys(), ...spent.keys()])].filter(
    (subject) => JSON.stringify(updated(subject, shapes.get(subject))) !== JSON.stringify(shapes.get(subject)),
  );
  await transact(services, async (transaction) => {
    transaction.wantAll(OWN.shapes, outdated);
    for (const subject of outdated) {
      const next = updated(subject, await transaction.get(OWN.shapes, subject));
      transaction.set(OWN.shapes, subject, next.length > 0 ? next : undefined);
    }
  });
}

/** What the latest deploy is after this one, if that changes. */
function nextLatest(
  latest: Deployed | undefined,
  mine: Deployed,
  ranBefore: boolean,
  isAsked: boolean,
): Deployed | undefined {
  if (latest?.contract === mine.contract) {
    const hasStarted = latest.awaitsStart && !isAsked;
    const code = mine.code ?? latest.code;
    return hasStarted || code !== latest.code
      ? { ...mine, code, awaitsStart: isAsked ? latest.awaitsStart : undefined }
      : undefined;
  }
  // An old process that restarts between a migration and its release's start is no rollback, and must not end the new rules.
  if (latest?.awaitsStart && ranBefore && !isAsked) return undefined;
  const addsRules = latest && mine.rules?.some((digest) => !latest.rules?.includes(digest));
  return isAsked && addsRules ? { ...mine, awaitsStart: true } : mine;
}

/**
 * One commit records the release and starts its reactions. Only the cursors that change are in it, so that a
 * plain restart disturbs no running process.
 */
async function recordRelease(
  services: Services,
  { presence, isAsked }: Migrating,
  others: readonly Contract[],
  isNew: boolean,
): Promise<void> {
  const { catalog } = services;
  const { hash, contract } = releaseOf(catalog);
  // A restart changes nothing, so a database that takes no writes need not stop it.
  const head = await services.head(isNew ? undefined : []);
  async function record(transaction: Transaction): Promise<void> {
    // Every deploy checks this record, so two that overlap take turns and each sees the other's cursors.
    const latest = await transaction.get(OWN.deploys, LATEST);
    const ranBefore = (await transaction.get(OWN.contracts, hash)) !== undefined;
    const cursors = new Map<string, Cursor>();
    for await (const rows of scan(transaction.session, OWN.cursors)) {
      for (const row of rows) {
        transaction.assume(OWN.cursors, row.key, row);
        cursors.set(row.key, row.value);
      }
    }
    for (const [key, cursor] of deploySubscriptions(cursors, { contract, ranBefore, head, others })) {
      transaction.assume(OWN.cursors, key);
      transaction.set(OWN.cursors, key, cursor);
    }
    if (!ranBefore) transaction.set(OWN.contracts, hash, contract);
    if (catalog.registry.tenancy && !(await loadOne(transaction.session, OWN.rules, FENCE)))
      transaction.set(OWN.rules, FENCE, {});
    const next = services.partition === 0 && nextLatest(latest, presence.identity, ranBefore, isAsked);
    if (next) transaction.set(OWN.deploys, LATEST, next);
  }
  await transact(services, record);
}

/** The secret is made by the first deploy. Storage format 1 used it for pages alone, hence its key. */
function databaseSecret(services: Services): Promise<DatabaseSecret> {
  return transact(services, async (transaction) => {
    const known = await transaction.get(OWN.keys, 'pages');
    const secret = known ?? services.newSecret();
    if (!known) transaction.set(OWN.keys, 'pages', secret);
    return new DatabaseSecret(secret);
  });
}

/** The parts of a runtime that a migration works on. */
export interface Migrating {
  readonly base: Services;
  readonly presence: Presence;
  /** Whether `migrate()` was called, as opposed to a process that deploys because it starts. */
  readonly isAsked: boolean;
  /** The first so many partitions, the base among them. */
  partitions(count: number): readonly Services[];
  /** A deploy runs it once all tables exist. */
  beforeRecording(): Promise<void>;
}

async function countPartitions(base: Services, role: Role): Promise<{ stored: number; wanted: number }> {
  const stored = await storedPartitions(base);
  const wanted = base.catalog.registry.tenancy ? Math.max(stored, base.store.partitions) : stored;
  await refuseLostPartitions(base, stored, wanted);
  if (wanted > stored && role !== 'deploy')
    throw new Refused(`The database has ${stored} of ${wanted} partitions. ${MIGRATE}`);
  return { stored, wanted };
}

/**
 * Gives whether the release is new to the database. Each step is done for all partitions before the next begins, so a
 * refusal in one changes none. The base is recorded last, so a migration that is killed is not taken for finished.
 */
export async function migrate(migrating: Migrating, role: Role): Promise<boolean> {
  const { base, presence, partitions, beforeRecording } = migrating;
  const deploys = role === 'deploy';
  const from = await base.store.open(
    deploys,
    () => checkAndPrepare(base, presence).then(() => searchForDuplicates(base)),
    overseerOf(base),
  );
  if (from) {
    const message = `the database has moved on from storage format ${from}, and earlier versions of Atlas can no longer use it`;
    base.log({ level: 'warn', message });
  }
  if (!deploys) await requireDeployed(base, presence, role);
  const { stored, wanted } = await countPartitions(base, role);
  const checks = new Map([[base, await (deploys ? checkAndPrepare : check)(base, presence)]]);
  base.secret = await databaseSecret(base);
  for (const services of partitions(wanted).slice(1)) {
    await services.store.open(deploys, undefined, overseerOf(services));
    if (!deploys) await requireDeployed(services, presence, role);
    checks.set(services, await (deploys ? checkAndPrepare : check)(services, presence));
  }
  const { ranBefore } = checks.get(base) as Checked;
  // This comes before any cursor changes, so that a process which sees the change also sees who handles what.
  await presence.announce(ranBefore);
  for (const services of checks.keys()) {
    // A prune drops nothing once it can see this process, but may have done so until now.
    if ((await prepare(services, false)).length > 0) return migrate(migrating, role);
    await services.rules.reload();
    const lacking = deploys ? [] : await lackingRules(services);
    if (lacking.length > 0) throw new Refused(`The rules of ${lacking.join(', ')} are not in force. ${MIGRATE}`);
  }
  if (deploys) await beforeRecording();
  const peers = await presence.peers();
  for (const [services, checked] of [...checks].reverse()) {
    await recordShapes(services, checked, peers);
    if (services === base && wanted > stored) await recordPartitions(base, wanted);
    const others = [...peers.contracts, ...(await lastOfFormat1(services))];
    if (deploys) await recordRelease(services, migrating, others, !checked.ranBefore);
  }
  for (const services of deploys ? checks.keys() : []) await endUnwantedRules(services);
  return !ranBefore;
}
