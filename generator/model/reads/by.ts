// The `by` of a read. The collection may be another's, so its fields are checked with the whole system.
import type { Operand } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import type { Span } from '../../diagnostics/diagnostic.js';
import { quote } from '../../diagnostics/wording.js';
import { type Entry, entryOf, isNull, type Named, type ScalarNode, textOf } from '../../load/nodes.js';
import { wrongValue } from '../../load/readers.js';
import { itemsOf, type PathScope, readPath, type TypedPath, wrongType } from './paths.js';

export interface LookupField extends Named {
  readonly value: TypedPath | ScalarNode;
}

/** A read of the collection `name` by a unique value. */
export interface Lookup extends Named {
  readonly byAt: Span;
  readonly fields: readonly LookupField[];
}

function readValue(scope: PathScope, { key, value }: Entry): LookupField['value'] | undefined {
  const what = `the value for ${quote(key)}`;
  if (textOf(value) !== undefined) {
    const typed = readPath(scope, value, what);
    if (!typed || !itemsOf(typed).many) return typed;
    const help = '`by` finds one record. For several, read a page with `in`.';
    return wrongType(scope, { ...typed, many: typed.path.includes('*') }, '`by` takes one value for each field', help);
  }
  const fixed = value.kind === 'map' && value.entries.length === 1 ? (entryOf(value, 'const')?.value ?? value) : value;
  if (fixed.kind === 'scalar' && !isNull(fixed)) return fixed;
  const help = 'A path that yields null finds no record. For a range, read a page with `where`.';
  return wrongValue(scope.findings, fixed, what, 'a path or `{ const: text }`', help);
}

/** Undefined if any of it is wrong. */
export function readBy(scope: PathScope, source: Named, { at, value }: Entry): Record<string, Operand> | undefined {
  const help = 'Give the fields of one entry of `unique`, as in `by: { email: input.email }`.';
  if (value.kind !== 'map') return wrongValue(scope.findings, value, '`by`', 'a mapping', help);
  if (value.entries.length === 0)
    return scope.findings.report(rules.badUnique, value.at, { message: '`by` names no field', help });
  const fields = value.entries.flatMap((entry) => {
    const given = readValue(scope, entry);
    return given ? [{ name: entry.key, at: entry.at, value: given }] : [];
  });
  if (fields.length < value.entries.length) return undefined;
  scope.links.lookups.push({ ...source, byAt: at, fields });
  return Object.fromEntries(
    fields.map(({ name, value }) => [name, 'path' in value ? { path: value.path } : { const: value.value }]),
  );
}
