import { firstChoice } from '../../../runtime/tenants/directory.js';
import { range } from '../support/until.js';

/** Stands for the one set of data that a system without tenancy has. */
export const NO_TENANT = '';

export function schemaOf(schema: string, partition: number) {
  return partition === 0 ? schema : `${schema}$p${partition}`;
}

/**
 * Tenants for each partition in turn, starting after the base. Each name is a prefix of the next one in its partition,
 * unless that would pass the longest name.
 */
export function spreadTenants(count: number, partitions: number) {
  const tenants: string[] = [];
  for (const at of range(count)) {
    const before = tenants[at - partitions];
    const stem = before?.length < 56 ? before : `t${at}.`;
    const names = range(partitions * 40).map((suffix) => stem + suffix);
    tenants.push(names.find((name) => firstChoice(name, partitions) === (at + 1) % partitions) as string);
  }
  return tenants;
}
