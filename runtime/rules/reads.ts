// The hidden records that a checked page, or a read by a unique value, rests on.
import type { Collection } from '../decide/catalog.js';
import type { DeclaredRule } from '../decide/rules.js';
import type { Services } from '../services/services.js';
import type { Read, Scalar } from '../spec/registry.js';
import type { Rule } from '../stores/own-tables.js';
import type { PageQuery } from '../stores/store.js';
import { splitKey, tenantIn } from '../stores/tenant-keys.js';
import type { Entry } from '../transaction/entry.js';
import type { Transaction } from '../transaction/transaction.js';
import { currentValue, hiddenOf, inForce, keyFor, keyOfRecord, notInForce } from './records.js';

/** The read's rule, and the entry of its status, which it wants loaded. Once that is loaded it must say `ready`. */
function ruleOf({ catalog }: Services, transaction: Transaction, collection: Collection, read: Read): [Rule, Entry] {
  const rule = inForce(transaction, collection, catalog.ruleOfRead.get(read) as DeclaredRule);
  const status = transaction.entry(hiddenOf(collection).rules, rule.id);
  if (transaction.want(status) && status.value?.state !== 'ready') throw notInForce(transaction, collection, rule);
  return [rule, status];
}

/** The records of which one changes whenever the page does. It wants them loaded. */
export function vouchersOf(
  services: Services,
  transaction: Transaction,
  collection: Collection,
  read: Read,
  { where, tenant }: PageQuery,
): Entry[] {
  const [rule, status] = ruleOf(services, transaction, collection, read);
  let prefixes: Scalar[][] = [[]];
  for (const field of rule.fields) {
    const choices = where.flatMap((condition) => {
      if (condition.field !== field) return [];
      return condition.is === 'in' ? [condition.values] : condition.is === 'eq' ? [[condition.value]] : [];
    });
    const [values = []] = choices.sort((a, b) => a.length - b.length);
    prefixes = prefixes.flatMap((prefix) => values.map((value) => [...prefix, value]));
  }
  const entries = prefixes.map((prefix) =>
    transaction.entry(hiddenOf(collection).prefixes, keyFor(services, rule, JSON.stringify(prefix), tenant)),
  );
  for (const entry of entries) transaction.want(entry);
  return [status, ...entries];
}

/** The key of the record that has a unique value: null if none has, undefined while it waits for a load. */
export function holderOf(
  services: Services,
  transaction: Transaction,
  collection: Collection,
  read: Read,
  value: string,
  { checked, tenant }: { readonly checked: Entry[]; readonly tenant?: string | undefined },
): string | null | undefined {
  const [rule, status] = ruleOf(services, transaction, collection, read);
  const claim = transaction.entry(
    hiddenOf(collection).claims,
    keyFor(services, rule, value, tenantIn(collection.table, tenant)),
  );
  if ((!claim.isChanged && !transaction.want(claim)) || !status.isLoaded) return undefined;
  checked.push(claim);
  if (!claim.value) return null;
  const holder = transaction.entryAt({ table: collection.table, key: claim.value.key });
  if (!holder.isChanged && !transaction.want(holder)) return undefined;
  checked.push(holder);
  // A record that this code cannot read is given too, so that reading it fails.
  const held = keyOfRecord(services, collection, rule, currentValue(collection, holder));
  return held === claim.key || held === null ? splitKey(collection.table, holder.key)[0] : null;
}
