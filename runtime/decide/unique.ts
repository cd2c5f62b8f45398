// What makes two values of a unique entry the same.
import type { Scalar, UniqueSpec } from '../spec/registry.js';

/** It goes through upper case, so that ß meets ss and both sigmas meet. Changing case can undo the normal form, hence twice. */
function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase().toUpperCase().toLowerCase().normalize('NFKC');
}

/** A text that is equal for equal values. Undefined if a field is null or absent, since such a record claims nothing. */
export function uniqueValue(
  { fields, fold: folds }: Pick<UniqueSpec, 'fields' | 'fold'>,
  fieldOf: (name: string) => unknown,
): string | undefined {
  const values = fields.toSorted().map((name) => (fieldOf(name) ?? null) as Scalar);
  if (values.includes(null)) return undefined;
  return JSON.stringify(values.map((value) => (folds && typeof value === 'string' ? fold(value) : value)));
}
