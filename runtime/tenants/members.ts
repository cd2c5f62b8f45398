// Who may enter a tenant, and with which roles.
import { checkAccess, isSystem } from '../decide/admit.js';
import { Failure } from '../decide/failure.js';
import type { Handler } from '../decide/handler.js';
import type { Actor, Tenancy } from '../spec/registry.js';
import { isTenantName } from '../stores/tenant-keys.js';
import { type Fields, own } from '../support/objects.js';

/** The same for a tenant that does not exist or was erased, so that it tells an outsider nothing. */
export function notAMember(): Failure {
  return new Failure('forbidden', 'the actor is not a member of this tenant');
}

/** The tenant of a caller's call to a tenant's handler. */
export function tenantOfCall(tenancy: Tenancy, { name }: Handler, actor: Actor | null, given: unknown): string {
  const tenant = given ?? ('actor' in tenancy ? own({ ...actor } as Fields, tenancy.actor) : undefined);
  if (isTenantName(tenant)) return tenant;
  const problem = tenant === undefined || tenant === null ? 'needs a tenant' : 'was given a malformed tenant';
  throw new Failure('tenant-required', `${name} ${problem}: 1 to 64 letters, digits, \`.\`, \`_\` or \`-\``);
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
