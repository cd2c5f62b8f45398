// How a tenant's data is kept apart: every key in a tenant's table starts with the tenant's name and a slash, and every
// index with that name. A transaction gets its keys from `storedKey`, and a store confines its pages with `confined`.
import type { Condition, PageQuery } from './store.js';
import { RECORD_KEY, type Table, TENANT_FIELD } from './table.js';

const TENANT = /^[\w.-]{1,64}$/;
export const TENANT_FORM = '1 to 64 letters, digits, `.`, `_` or `-`';

export function isTenantName(value: unknown): value is string {
  return typeof value === 'string' && TENANT.test(value);
}

/** The tenant to go by in this table, if any. Code that forgot to give one fails here, before it can reach any data. */
export function tenantIn({ name, tenancy }: Table, tenant: string | undefined): string | undefined {
  if (tenancy === 'always' && tenant === undefined) throw new Error(`${name} was used outside any tenant.`);
  return tenancy && tenant;
}

export function storedKey(table: Table, key: string, tenant: string | undefined): string {
  return tenantIn(table, tenant) === undefined ? key : `${tenant}/${key}`;
}

/** The inverse of `storedKey`, for a collection or a view. */
export function splitKey({ tenancy }: Table, stored: string): [key: string, tenant?: string] {
  if (!tenancy) return [stored];
  const slash = stored.indexOf('/');
  return [stored.slice(slash + 1), stored.slice(0, slash)];
}

/** The keys that start with `folder` and a slash. `0` is the character after the slash. */
export function keysUnder(folder: string): Condition[] {
  return [
    { field: RECORD_KEY, is: 'gte', value: `${folder}/` },
    { field: RECORD_KEY, is: 'lt', value: `${folder}0` },
  ];
}

/** Whether the primary key alone serves the page. */
export function isByKey({ where, order }: Pick<PageQuery, 'where' | 'order'>): boolean {
  return where.length === 0 && order[0]?.field === RECORD_KEY;
}

/** The page's conditions with its tenant's, in the form that its index serves. */
export function confined(query: PageQuery): readonly Condition[] {
  const { tenant, where } = query;
  if (tenant === undefined) return where;
  return isByKey(query) ? keysUnder(tenant) : [{ field: TENANT_FIELD, is: 'eq', value: tenant }, ...where];
}
