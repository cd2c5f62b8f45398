// What a store does about `unique:`, for an example.
import type { RecordEffect } from '../../decide/effects.js';
import { uniqueValue } from '../../decide/unique.js';
import type { Capability } from '../../spec/registry.js';
import { type Fields, own } from '../../support/objects.js';

/** The code of the first entry of `unique` whose value a written record would share with another. */
export function repeatedValue(
  { collections }: Capability,
  stored: readonly RecordEffect[],
  changes: readonly RecordEffect[],
): string | undefined {
  for (const { name, unique = [] } of collections) {
    const within = (records: readonly RecordEffect[]): RecordEffect[] =>
      records.filter(({ collection }) => collection === name);
    const after = new Map([...within(stored), ...within(changes)].map(({ key, value }) => [key, value]));
    for (const entry of unique) {
      const claimOf = (record: unknown): string | undefined =>
        record === undefined ? undefined : uniqueValue(entry, (field) => own(record as Fields, field));
      const held = [...after.values()].map(claimOf);
      const claimed = within(changes).map(({ value }) => claimOf(value));
      if (claimed.some((value) => value !== undefined && held.indexOf(value) !== held.lastIndexOf(value)))
        return entry.or;
    }
  }
  return undefined;
}
