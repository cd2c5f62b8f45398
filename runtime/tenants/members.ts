// Who may enter a tenant, and with which roles.
import { checkAccess, isSystem } from '../decide/admit.js';
import { Failure } from '../decide/failure.js';
import type { Handler } from '../decide/handler.js';
import type { Actor, Tenancy } from '../spec/registry.js';
import { isTenantName, TENANT_FORM } from '../stores/tenant-keys.js';
import { type Fields, own } from '../support/objects.js';

/** The same for a tenant that does not exist or was erased, so that it tells an outsider nothing. */
function notAMember(): Failure {
  return new Failure('forbidden', 'the actor is not a member of this tenant');
}

/** The tenant of a caller's call to a tenant's handler. */
export function tenantOfCall(tenancy: Tenancy, { name }: Handler, actor: Actor | null, given: unknown): string {
  const tenant = given ?? ('actor' in tenancy ? own({ ...actor } as Fields, tenancy.actor) : undefined);
  if (isTenantName(tenant)) return tenant;
  if (tenant === undefined || tenant === null)
    throw new Failure('tenant-required', `${name} needs a tenant: ${TENANT_FORM}`);
  if (tenant === given || !('actor' in tenancy))
    throw new Failure('tenant-required', `${name} was given a malformed tenant: ${TENANT_FORM}`);
  const cause = `the actor's \`${tenancy.actor}\` is its tenant, and so must be ${TENANT_FORM}`;
  throw new Failure('tenant-required', cause, { actorField: tenancy.actor });
}

/** The actor as the tenant's handlers see it. `roles` is undefined for someone who is no member. Throws `forbidden`. */
export function admitToTenant(handler: Handler, actor: Actor, roles: readonly string[] | undefined): Actor {
  const { access } = handler;
  if (!roles && (access === 'user' || typeof access === 'object')) throw notAMember();
  // A member's record may list any role, and must not make them the runtime itself.
  const admitted = { ...actor, roles: (roles ?? []).filter((role) => !isSystem({ id: actor.id, roles: [role] })) };
  checkAccess(handler, admitted);
  return admitted;
}
