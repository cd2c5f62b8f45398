import { isObject, own } from '../../support/objects.js';
import { shown } from '../expect/wording.js';
import { savedPath } from './scenario.js';

/** The scenario asks for something that is not there. */
export class Unplayable {
  constructor(readonly problem: string) {}
}

function lookUp(text: string, saved: ReadonlyMap<string, unknown>): unknown {
  const [name = '', ...steps] = savedPath(text);
  let value = saved.get(name);
  for (const step of steps)
    value = typeof value === 'object' && value !== null ? own(value as Record<string, unknown>, step) : undefined;
  if (value === undefined) throw new Unplayable(`there is no ${text}, since ${name} is ${shown(saved.get(name))}`);
  return value;
}

/** A copy with each `{ $saved: … }` replaced by what it names. */
export function withSaved<T>(value: T, saved: ReadonlyMap<string, unknown>): T {
  if (Array.isArray(value)) return value.map((item) => withSaved(item, saved)) as T;
  if (!isObject(value)) return value;
  const entries = Object.entries(value);
  if (entries.length === 1 && typeof value.$saved === 'string') return lookUp(value.$saved, saved) as T;
  return Object.fromEntries(entries.map(([name, field]) => [name, withSaved(field, saved)])) as T;
}
