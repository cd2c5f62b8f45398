import { LIMITS } from '../spec/limits.js';
import type { IndexSpec } from '../spec/registry.js';
import { type Fields, own } from '../support/objects.js';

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
