import { LIMITS } from '../spec/limits.js';
import type { IndexSpec, Ordering } from '../spec/registry.js';
import { type Fields, own } from '../support/objects.js';

/** The index's fields that follow `equalities`, or undefined if those are not its first fields. */
function fieldsAfter(index: IndexSpec, equalities: readonly string[]): IndexSpec | undefined {
  const leading = index.slice(0, equalities.length).map(({ field }) => field);
  return equalities.every((field) => leading.includes(field)) ? index.slice(equalities.length) : undefined;
}

/** An index as built: the key ends it, in the direction of its last field. */
export function withKey(index: IndexSpec, keyField: string): IndexSpec {
  if (index.some(({ field }) => field === keyField)) return index;
  return [...index, { field: keyField, descending: index.at(-1)?.descending ?? false }];
}

/**
 * The shortest index that starts with the equalities, in any order, and goes on with `order`, forwards or backwards.
 * Every table has the empty index, which is its key alone.
 */
export function servingIndex(
  indexes: readonly IndexSpec[],
  equalities: readonly string[],
  order: readonly Ordering[],
  keyField?: string,
): IndexSpec | undefined {
  const fixed = [...new Set(equalities)];
  const sorted = order.filter(({ field }) => !fixed.includes(field));
  return [[], ...indexes]
    .sort((a, b) => a.length - b.length)
    .find((index) => {
      const rest = fieldsAfter(keyField === undefined ? index : withKey(index, keyField), fixed);
      if (!rest || !sorted.every(({ field }, at) => rest[at]?.field === field)) return false;
      return new Set(sorted.map(({ descending }, at) => !descending === !rest[at]?.descending)).size <= 1;
    });
}

/** What one field costs in an index beside its text. */
const FIELD_OVERHEAD = 16;

/**
 * Whether each index can hold an entry for this value. PostgreSQL compresses an entry before it refuses one, so
 * its own answer depends on the text; this one is the same on every store.
 */
export function fitsIndexes(indexes: readonly IndexSpec[], key: string, value: unknown): boolean {
  return indexes.every((index) => {
    const texts = [key, ...index.map(({ field }) => own(value as Fields, field))];
    const bytes = texts.map((text) => FIELD_OVERHEAD + (typeof text === 'string' ? Buffer.byteLength(text) : 0));
    return bytes.reduce((sum, size) => sum + size) <= LIMITS.indexEntryBytes;
  });
}
