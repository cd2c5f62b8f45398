// Where a rig keeps its test's data: in a system without tenancy, or for one tenant in a partition other than the base.
import type { Registry } from '../../../runtime/index.js';
import type { Services } from '../../../runtime/services/services.js';
import { found } from '../../../runtime/tenants/directory.js';
import { transact } from '../../../runtime/transaction/transact.js';
import { spreadTenants } from '../workload/tenants.js';

export const placement = { partition: 0, partitions: 1, tenant: undefined as string | undefined };

/** For all tests of the file that calls it, before it imports them. */
export function placeInPartition() {
  Object.assign(placement, { partition: 1, partitions: 8, tenant: spreadTenants(1, 8)[0] });
}

/** For the tenant, the registry as `tenancy:` would have made it. */
export function placed(registry: Registry, { tenant } = placement): Registry {
  if (!tenant) return registry;
  const capabilities = registry.capabilities.map((capability) => ({ ...capability, perTenant: true }));
  return { ...registry, capabilities, tenancy: { actor: 'id' } };
}

/** Otherwise a test's first commits would also race to found the tenant, which is not the race that it means. */
export function foundTenant(services: Services, tenant: string) {
  return transact(services, async (transaction) => found(services, transaction, tenant));
}
