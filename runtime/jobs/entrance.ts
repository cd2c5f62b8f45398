// Lets a job into its tenant, before its receipt or its reads are looked at.
import { readStored } from '../decide/upgrade.js';
import type { Services } from '../services/services.js';
import { OWN } from '../stores/own-tables.js';
import { FENCE, standingOf, tenantKey } from '../tenants/directory.js';
import { CLOSED, NOWHERE } from '../tenants/erased.js';
import { admitToTenant } from '../tenants/members.js';
import type { Transaction } from '../transaction/transaction.js';
import type { Job } from './job.js';

/**
 * Undefined while it waits for a load. It throws for a caller who may not enter. `closed` is for a delivered message
 * of a tenant whose erasure has begun.
 */
export function enter(services: Services, transaction: Transaction, job: Job): 'live' | 'new' | 'closed' | undefined {
  const { handler, message, tenant, members, actor, interests } = job;
  if (tenant === undefined) return 'live';
  const collection = members === undefined || !actor ? undefined : services.catalog.collection(members);
  const member = collection && actor && transaction.entry(collection.table, actor.id, tenant);
  const knowsMember = !member || member.isChanged || transaction.want(member);
  if (collection && actor) interests?.key(collection.table, actor.id, tenant);
  interests?.key(OWN.tenants, tenantKey(services, tenant));
  // A watcher is run because its tenant was closed, which what this process remembers would hide.
  const standing = tenant === NOWHERE ? 'live' : standingOf(services, transaction, tenant, interests === undefined);
  if (!standing || !knowsMember) return undefined;
  if (handler.kind !== 'query' && tenant !== NOWHERE) transaction.entry(OWN.rules, FENCE).checked = true;
  if (standing === 'closed' && message.causeId === null) throw CLOSED;
  if (collection && member && actor) {
    member.checked = true;
    const { lineage } = collection;
    const version = member.isChanged ? lineage.shapes.length : (member.stored?.shapeVersion ?? 0);
    const record =
      member.value === undefined ? undefined : readStored(lineage, version, member.value, 'drop', job.secrets);
    job.actor = admitToTenant(
      handler,
      actor,
      record === undefined ? undefined : ((record as { roles?: string[] }).roles ?? []),
    );
  }
  if (job.invalid) throw job.invalid;
  return standing;
}

/** For a task, which is queued without being decided. */
export async function isClosedTo(services: Services, transaction: Transaction, job: Job): Promise<boolean> {
  for (;;) {
    const standing = enter(services, transaction, job);
    if (standing) return standing === 'closed';
    await transaction.fetch();
  }
}
