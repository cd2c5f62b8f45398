export type Leaf = string | number;

/** Visits the strings and numbers in a value, each with the name of the nearest field above it. */
export function eachLeaf(value: unknown, name: string, visit: (name: string, leaf: Leaf) => void): void {
  if (typeof value === 'string' || typeof value === 'number') visit(name, value);
  else if (Array.isArray(value)) for (const item of value) eachLeaf(item, name, visit);
  else if (typeof value === 'object' && value !== null)
    for (const field of Object.keys(value)) eachLeaf((value as Record<string, unknown>)[field], field, visit);
}

/** A copy with each string and number passed through `change`. */
export function mapLeaves<T>(value: T, name: string, change: (name: string, leaf: Leaf) => unknown): T {
  if (typeof value === 'string' || typeof value === 'number') return change(name, value) as T;
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, name, change)) as T;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([field, part]) => [field, mapLeaves(part, field, change)])) as T;
}
