// The tenant that examples, scenarios and simulation go by where nobody names one.
import type { Registry } from '../spec/registry.js';
import { parse } from '../spec/shapes/parse.js';
import { resolve } from '../spec/shapes/shape.js';
import { isTenantName } from '../stores/tenant-keys.js';
import { isObject, own } from '../support/objects.js';

export type TenantRules = Pick<Registry, 'tenancy' | 'actor'>;

export const DEFAULT_TENANT = 'default';
const UUIDS = ['7e4a4700-0000-4000-8000-000000000001', '7e4a4700-0000-4000-8000-000000000002'];

function fieldOf({ tenancy }: TenantRules): string | undefined {
  return tenancy && 'actor' in tenancy ? tenancy.actor : undefined;
}

/** Those of `wanted` that an actor's field can hold, and then others that it can, such as the values of its enum. */
export function fittingTenants(rules: TenantRules, wanted: readonly string[]): string[] {
  const { shape, named = {} } = rules.actor ?? {};
  const field = shape?.kind === 'object' ? shape.fields.find(({ name }) => name === fieldOf(rules)) : undefined;
  if (!field) return [...new Set(wanted)];
  const resolved = resolve(field.shape, named);
  const names = new Set([...wanted, ...(resolved.kind === 'enum' ? resolved.values : UUIDS)]);
  return [...names].filter((name) => isTenantName(name) && parse({ shape: field.shape, named }, name, 'drop').ok);
}

export function defaultTenant(rules: TenantRules): string {
  return fittingTenants(rules, [DEFAULT_TENANT])[0] ?? DEFAULT_TENANT;
}

/** With `tenancy: { actor }`, the tenant that the actor names. */
export function ownTenant(rules: TenantRules, actor: unknown): string | undefined {
  const field = fieldOf(rules);
  const tenant = field !== undefined && isObject(actor) && actor.id !== 'system' ? own(actor, field) : undefined;
  return typeof tenant === 'string' ? tenant : undefined;
}

/** With `tenancy: { actor }`, an actor who leaves that field out is a member of the tenant at hand. */
export function asMember(rules: TenantRules, actor: unknown, tenant: string): unknown {
  const field = fieldOf(rules);
  return field !== undefined && isObject(actor) && actor.id !== 'system' ? { [field]: tenant, ...actor } : actor;
}
