import { isSystem } from '../../decide/admit.js';
import type { Job } from '../../jobs/job.js';
import { admitToTenant } from '../../tenants/members.js';
import type { Ledger } from './ledger.js';

/**
 * Lets a scenario that is not about members do without them. Until it first writes a member's record, an actor is taken
 * for a member with the roles that it lists, and stays one until its own record is written. No record is made up for it.
 */
export class AssumedMembers {
  /** As `tenant/id`, which is how the ledger keys a member's record. */
  private readonly assumed = new Set<string>();

  constructor(private readonly ledger: Ledger) {}

  has(tenant: string, id: string): boolean {
    return this.assumed.has(`${tenant}/${id}`) && !this.ledger.changedMembers.has(`${tenant}/${id}`);
  }

  /** The job as it is, or with its actor admitted already. Throws `forbidden` for a missing role. */
  admit(job: Job): Job {
    const { handler, members, tenant, actor } = job;
    if (members === undefined || tenant === undefined || !actor || isSystem(actor)) return job;
    const needsMember = handler.access !== 'guest' && handler.access !== 'public';
    if (needsMember && this.ledger.changedMembers.size === 0) this.assumed.add(`${tenant}/${actor.id}`);
    if (!this.has(tenant, actor.id)) return job;
    return { ...job, members: undefined, actor: admitToTenant(handler, actor, actor.roles) };
  }
}
