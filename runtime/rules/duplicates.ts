// Refuses a unique entry that stored records break.
import type { Collection } from '../decide/catalog.js';
import type { DeclaredRule } from '../decide/rules.js';
import type { Services } from '../services/services.js';
import { Refused } from '../stores/errors.js';
import { scan } from '../stores/scan.js';
import { cached } from '../support/objects.js';
import { keyOfRecord } from './records.js';

/** The search ends once it has this many records to name. */
export const MOST_NAMED = 100;
/** One pass over a collection keeps a number for about this many records. */
const IN_ONE_PASS = 1_000_000;

/** `duplicates` has, by a record's key, the keys of the others with its value. */
export function refuseDuplicates(
  { lineage }: Collection,
  { fields, fold }: DeclaredRule,
  duplicates: ReadonlyMap<string, ReadonlySet<string>>,
): void {
  if (duplicates.size === 0) return;
  const named = [...duplicates.values()].reduce((sum, { size }) => sum + size, 0);
  const same = `the records in each line have the same value${fold ? ', apart from case' : ''}`;
  const lines = [
    `${fields.join(' and ')} of ${lineage.name} cannot be unique: ${same}.`,
    ...[...duplicates].map(([first, others]) => `  ${[first, ...others].map((key) => JSON.stringify(key)).join(', ')}`),
    ...(named >= MOST_NAMED ? ['  There may be more.'] : []),
    'Change or remove them with the release that is running, and migrate again. Nothing was changed.',
  ];
  throw new Refused(lines.join('\n'));
}

async function search(services: Services, collection: Collection, declared: DeclaredRule): Promise<void> {
  async function each(visit: (key: string, claim: string, hash: number) => void): Promise<void> {
    for await (const rows of scan(services.store, collection.table, { limit: 1000 })) {
      for (const row of rows) {
        const claim = keyOfRecord(services, collection, { ...declared, id: '' }, row);
        if (claim) visit(row.key, claim, Number.parseInt(claim.slice(-12), 16));
      }
    }
  }
  const suspects = new Set<number>();
  const passes = Math.ceil((await services.store.estimate(collection.table)) / IN_ONE_PASS) || 1;
  for (let pass = 0; pass < passes && suspects.size === 0; pass++) {
    const seen = new Set<number>();
    await each((_key, _claim, hash) => {
      if (hash % passes === pass && suspects.size < MOST_NAMED) (seen.has(hash) ? suspects : seen).add(hash);
    });
  }
  if (suspects.size === 0) return;
  const [firsts, duplicates] = [new Map<string, string>(), new Map<string, Set<string>>()];
  let named = 0;
  await each((key, claim, hash) => {
    const first = suspects.has(hash) ? cached(firsts, claim, () => key) : key;
    if (first !== key && named++ < MOST_NAMED) cached(duplicates, first, () => new Set()).add(key);
  });
  refuseDuplicates(collection, declared, duplicates);
}

/** Looks without making a claim. An earlier storage format has no place for claims, and a refusal must leave it as it is. */
export async function searchForDuplicates(services: Services): Promise<void> {
  for (const collection of services.catalog.collections.values())
    for (const declared of collection.rules.values())
      if (declared.kind === 'unique') await search(services, collection, declared);
}
