import { isMany } from '../spec/reads.js';
import type { PageRead, RecordRead, RowRead } from '../spec/registry.js';
import { dictionary, put } from '../support/objects.js';
import type { Handler } from './handler.js';
import { keyNeedsState, keysOf, type Scope } from './keys.js';

/** Where state comes from: a transaction, or an example. Each answer is the handler's own copy. */
export interface Source {
  /** The value, null if there is none, or undefined if it has yet to be loaded. */
  keyed(read: RecordRead | RowRead, key: string): unknown;
  /** The page, or undefined if it has yet to be loaded. */
  page(read: PageRead, scope: Scope): unknown;
}

export interface KeysRead {
  readonly read: RecordRead;
  readonly keys: readonly string[];
}

/**
 * Fills `scope.state`, read by read, and says which records it read. Undefined means that the source has loading
 * to do first; by then it has been asked for all that can be known, so that one round trip serves many reads.
 */
export function readState(handler: Handler, scope: Scope, source: Source): KeysRead[] | undefined {
  const records: KeysRead[] = [];
  let complete = true;
  for (const read of handler.reads) {
    let value: unknown;
    if (read.kind === 'page') {
      if (complete) value = source.page(read, scope);
    } else if (complete || !keyNeedsState(read.key)) {
      const keys = keysOf(read.key, scope, handler.capability, read.name);
      if (read.kind === 'record') records.push({ read, keys });
      value = isMany(read.key)
        ? readMany(read, keys, source)
        : keys[0] === undefined
          ? null
          : source.keyed(read, keys[0]);
    }
    if (value === undefined) complete = false;
    else put(scope.state, read.name, value);
  }
  return complete ? records : undefined;
}

function readMany(read: RecordRead | RowRead, keys: readonly string[], source: Source): unknown {
  const values = dictionary<unknown>();
  for (const key of keys) values[key] = source.keyed(read, key);
  return keys.some((key) => values[key] === undefined) ? undefined : values;
}
