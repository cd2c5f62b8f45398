// Which tenants exist, and in which partition.
import { createHash } from 'node:crypto';
import { Failure } from '../decide/failure.js';
import type { Services } from '../services/services.js';
import { inBase, OWN, type Tenant } from '../stores/own-tables.js';
import { transact } from '../transaction/transact.js';
import type { Transaction } from '../transaction/transaction.js';

/** The key, among the rules, of a record that every commit for a tenant checks and every erasure changes. */
export const FENCE = 'tenants';
const MOST_KNOWN = 500_000;

/** The tenant lies in another partition than the one that was tried. */
export class Moved extends Failure {
  constructor(readonly partition: number) {
    super('unavailable', 'the tenant lies in a partition that this process has not opened');
  }
}

/** It is a digest, so that the name of an erased tenant is gone although the tenant stays closed. */
export function tenantKey({ secret }: Services, tenant: string): string {
  return secret.id('tenant', tenant);
}

/** Where a tenant is put if it is new. */
export function firstChoice(tenant: string, partitions: number): number {
  return partitions === 1 ? 0 : createHash('sha256').update(tenant).digest().readUInt32BE() % partitions;
}

/**
 * Undefined while it waits for a load. Throws `Moved`. A tenant that was seen to be live is not looked up again, since
 * checking the fence, once for a whole batch, shows that none has been closed since.
 */
export function standingOf(
  services: Services,
  transaction: Transaction,
  tenant: string,
  mayRemember = true,
): 'live' | 'new' | 'closed' | undefined {
  const { tenants: known, partition } = services;
  if (known.fence) transaction.assume(OWN.rules, FENCE, known.fence);
  const fence = transaction.entry(OWN.rules, FENCE);
  if (transaction.want(fence) && fence.stored?.version !== known.fence?.version) {
    known.fence = fence.stored;
    known.live.clear();
  }
  if (mayRemember && fence.isLoaded && known.live.has(tenant)) return 'live';

  const key = tenantKey(services, tenant);
  const own = transaction.entry(OWN.tenants, key);
  const listed = partition === 0 ? own : transaction.entry(inBase(OWN.tenants), key);
  if ([fence, own, listed].filter((entry) => !transaction.want(entry)).length > 0) return undefined;
  if (listed.value?.isClosed || own.value?.isClosed) return 'closed';
  if (listed.value && listed.value.partition !== partition) throw new Moved(listed.value.partition);
  if (!own.value) return 'new';
  if (known.live.size >= MOST_KNOWN) known.live.clear();
  if (own.stored) known.live.add(tenant);
  return 'live';
}

/** Lists a `new` tenant, in the commit that has its first data. */
export function found(services: Services, transaction: Transaction, name: string): void {
  const [key, { partition }] = [tenantKey(services, name), services];
  for (const table of partition === 0 ? [OWN.tenants] : [OWN.tenants, inBase(OWN.tenants)])
    transaction.set(table, key, { name, partition });
}

/** For the base: the tenant's entry, which is made if it has none. */
function place(services: Services, name: string, partitions: number): Promise<Tenant> {
  return transact(services, async (transaction) => {
    const key = tenantKey(services, name);
    const known = await transaction.get(OWN.tenants, key);
    const tenant = known ?? { name, partition: firstChoice(name, partitions) };
    if (!known) transaction.set(OWN.tenants, key, tenant);
    return tenant;
  });
}

/** Gives a tenant's partition. A tenant never moves, so it asks again only once the database has gone back in time. */
export function locator(services: Services, partitions: () => number): (tenant: string) => Promise<number> {
  let seen = { timeline: services.timeline(), homes: new Map<string, number>() };
  return async (tenant) => {
    const timeline = services.timeline();
    // A new map, so that a look-up which is under way cannot put an old answer into it.
    if (seen.timeline !== timeline || seen.homes.size >= MOST_KNOWN) seen = { timeline, homes: new Map() };
    const { homes } = seen;
    const partition = homes.get(tenant) ?? (await place(services, tenant, partitions())).partition;
    homes.set(tenant, partition);
    return partition;
  };
}
