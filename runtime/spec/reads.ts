// What code that walks reads needs to know of one. Ask here instead of testing `kind`: each function names every
// kind, so the compiler asks for the answers of a new one.
import type { Answer, Filter, Guards, KeySpec, PageRead, Path, Read, UniqueSpec } from './registry.js';

/** The collections and views that it reads from. */
export function sourcesOf(read: Read<unknown>): readonly PageRead['source'][] {
  switch (read.kind) {
    case 'record':
    case 'unique':
      return [{ collection: read.collection }];
    case 'row':
      return [{ view: read.view }];
    case 'page':
      return [read.source];
    case 'sql':
      return read.tables.map(({ source }) => source);
  }
}

/** The one collection whose records it gives. Undefined for a view, and for SQL. */
export function collectionOf(read: Read<unknown>): string | undefined {
  const [source] = read.kind === 'sql' ? [] : sourcesOf(read);
  return source && 'collection' in source ? source.collection : undefined;
}

/** Undefined for a page, for SQL, and for a read by a unique value. */
export function keyOf(read: Read<unknown>): KeySpec | undefined {
  switch (read.kind) {
    case 'record':
    case 'row':
      return read.key;
    case 'unique':
    case 'page':
    case 'sql':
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
    case 'unique':
      return true;
    case 'row':
    case 'sql':
      return false;
    case 'page':
      return read.checked === true;
  }
}

export function hasSql({ reads }: { readonly reads: readonly Read<unknown>[] }): boolean {
  return reads.some(({ kind }) => kind === 'sql');
}

const UNGUARDED: Guards = {};

export function guardsOf(read: Read<unknown>): Guards {
  switch (read.kind) {
    case 'record':
    case 'unique':
      return read;
    case 'row':
    case 'page':
    case 'sql':
      return UNGUARDED;
  }
}

/** The codes with which its guards reject. */
export function guardCodes(read: Read<unknown>): string[] {
  const { or, absent, owner } = guardsOf(read);
  return [or, absent, owner?.or].filter((code) => code !== undefined);
}

/** Whether it gives a value for each of several keys. */
export function readsMany(read: Read<unknown>): boolean {
  const key = keyOf(read);
  return key !== undefined && isMany(key);
}

/** The functions under `keys` that it calls. Each may look at anything, the actor and all earlier reads included. */
export function functionsOf(read: Read<unknown>): string[] {
  const key = keyOf(read);
  if (key?.kind === 'fn') return [key.name];
  return read.kind === 'page' ? read.where.flatMap(({ to }) => ('fn' in to ? [to.fn] : [])) : [];
}

export function pathsOfAnswer(answer: Answer): Path[] {
  return 'fields' in answer ? answer.fields.flatMap(([, value]) => pathsOfAnswer(value)) : pathsOfOperands([answer]);
}

function pathsOfOperands(operands: readonly Filter['to'][]): Path[] {
  return operands.flatMap((operand) => ('path' in operand ? [operand.path] : []));
}

/** All the paths that it evaluates. What a key function looks at is not known. */
export function pathsOf(read: Read<unknown>): readonly Path[] {
  switch (read.kind) {
    case 'record':
    case 'row':
      return pathsOfKey(read.key);
    case 'unique':
      return pathsOfOperands(Object.values(read.by));
    case 'page':
      return [
        ...pathsOfOperands(read.where.map(({ to }) => to)),
        ...[read.after, read.limit, read.offset].filter((path) => typeof path === 'object'),
      ];
    case 'sql':
      return [...read.parameters.map(({ path }) => path), ...(typeof read.limit === 'object' ? [read.limit] : [])];
  }
}

/** The entry of a collection's `unique` that has just these fields, in any order. */
export function uniqueEntry(
  unique: readonly UniqueSpec[] | undefined,
  names: readonly string[],
): UniqueSpec | undefined {
  return unique?.find(({ fields }) => fields.length === names.length && fields.every((name) => names.includes(name)));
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
      return pathsOfOperands(key.parts);
    case 'const':
    case 'fn':
      return [];
  }
}
