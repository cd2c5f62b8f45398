import { functionsOf, isChecked, isMany, pathsOf } from '../spec/reads.js';
import type { PageRead, Read, RecordRead, RowRead, SqlRead, UniqueRead } from '../spec/registry.js';
import { dictionary, type Fields, own, put } from '../support/objects.js';
import { guard } from './guards.js';
import type { Handler } from './handler.js';
import { keysOf, operandValue, type Scope } from './keys.js';
import { uniqueValue } from './unique.js';

/** Where state comes from: a transaction, or an example. Each answer is the handler's own copy. */
export interface Source {
  /** The value, null if there is none, or undefined if it has yet to be loaded. */
  keyed(read: RecordRead | RowRead, key: string): unknown;
  /** The record whose `uniqueValue` is `value`, null if there is none, or undefined if it has yet to be loaded. */
  unique(read: UniqueRead, value: string): { readonly key: string; readonly value: unknown } | null | undefined;
  /** Whether the entry that the read names has `fold`. The reader's own spec does not say, if the collection is foreign. */
  folds(read: UniqueRead): boolean;
  /** The page, or undefined if it has yet to be loaded. */
  page(read: PageRead, scope: Scope): unknown;
  /** `{ items, more }`, or undefined if it has yet to be loaded. */
  sql(read: SqlRead, scope: Scope): unknown;
}

/** The records that one read looked at. */
export interface KeysRead {
  readonly collection: string;
  readonly checked: boolean;
  readonly keys: readonly string[];
}

export function needsState(read: Read): boolean {
  return functionsOf(read).length > 0 || pathsOf(read).some(([root]) => root === 'state');
}

/**
 * Fills `scope.state`, read by read, and says which records it read. Undefined means that the source has loading
 * to do first; by then it has been asked for all that can be known, so that one round trip serves many reads.
 * It stops at a guard that rejects, and `decide` then gives that rejection.
 */
export function readState(handler: Handler, scope: Scope, source: Source): KeysRead[] | undefined {
  const records: KeysRead[] = [];
  let complete = true;
  for (const read of handler.reads) {
    if (complete) {
      const value = readOne(handler, read, scope, source, records);
      complete = value !== undefined;
      if (!complete) continue;
      put(scope.state, read.name, value);
      if (guard(read, scope)) break;
    } else if (!needsState(read)) {
      try {
        readOne(handler, read, scope, source, records);
      } catch {
        // A guard of an earlier read may yet reject. If none does, this is thrown again in its turn.
      }
    }
  }
  return complete ? records : undefined;
}

function readOne(handler: Handler, read: Read, scope: Scope, source: Source, records: KeysRead[]): unknown {
  const checked = isChecked(read);
  switch (read.kind) {
    case 'record':
    case 'row': {
      const keys = keysOf(read.key, scope, handler.capability, read.name);
      if (read.kind === 'record') records.push({ collection: read.collection, checked, keys });
      if (isMany(read.key)) return readMany(read, keys, source);
      return keys[0] === undefined ? null : source.keyed(read, keys[0]);
    }
    case 'unique': {
      const value = uniqueValue({ fields: Object.keys(read.by), fold: source.folds(read) }, (field) => {
        const operand = own(read.by, field);
        return operand && operandValue(operand, scope);
      });
      const found = value === undefined ? null : source.unique(read, value);
      if (!found) return found;
      records.push({ collection: read.collection, checked, keys: [found.key] });
      return { ...(found.value as Fields), $key: found.key };
    }
    case 'page': {
      const page = source.page(read, scope) as { readonly keys: readonly string[] } | undefined;
      if (page && 'collection' in read.source)
        records.push({ collection: read.source.collection, checked, keys: [...page.keys] });
      return page;
    }
    case 'sql':
      return source.sql(read, scope);
  }
}

function readMany(read: RecordRead | RowRead, keys: readonly string[], source: Source): unknown {
  const values = dictionary<unknown>();
  for (const key of keys) values[key] = source.keyed(read, key);
  return keys.some((key) => values[key] === undefined) ? undefined : values;
}
