// What code that walks reads needs to know of one. Ask here instead of testing `kind`: each function names every
// kind, so the compiler asks for the answers of a new one.
import type { KeySpec, PageRead, Path, Read } from './registry.js';

/** The collections and views that it reads from. */
export function sourcesOf(read: Read<unknown>): readonly PageRead['source'][] {
  switch (read.kind) {
    case 'record':
      return [{ collection: read.collection }];
    case 'row':
      return [{ view: read.view }];
    case 'page':
      return [read.source];
  }
}

/** Undefined for a read that gives a page of rows. */
export function keyOf(read: Read<unknown>): KeySpec | undefined {
  switch (read.kind) {
    case 'record':
    case 'row':
      return read.key;
    case 'page':
      return undefined;
    default:
      return read satisfies never;
  }
}

/** Whether a commit holds only if what was read is still the same. */
export function isChecked(read: Read<unknown>): boolean {
  switch (read.kind) {
    case 'record':
      return read.checked;
    case 'row':
    case 'page':
      return false;
  }
}

/** Whether the read gives a value for each of its keys, and not one value. */
export function isMany(key: KeySpec): boolean {
  switch (key.kind) {
    case 'one':
    case 'parts':
    case 'const':
      return false;
    case 'many':
      return true;
    case 'fn':
      return key.many;
  }
}

/** The paths that it evaluates. What a key function looks at is not known. */
export function pathsOfKey(key: KeySpec): readonly Path[] {
  switch (key.kind) {
    case 'one':
      return [key.path];
    case 'many':
      return key.paths;
    case 'parts':
      return key.parts.flatMap((part) => ('path' in part ? [part.path] : []));
    case 'const':
    case 'fn':
      return [];
  }
}
