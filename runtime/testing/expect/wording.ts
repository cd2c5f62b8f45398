import { oneLine } from '../../support/text.js';
import type { Mismatch } from './match.js';

/** The diff shows a longer value in full. */
const LONGEST_VALUE = 120;

export function shown(value: unknown): string {
  return value === undefined ? 'absent' : oneLine(JSON.stringify(value), LONGEST_VALUE);
}

export function listed(names: readonly string[]): string {
  return names.length === 0 ? 'nothing' : oneLine(names.join(', '));
}

/** `subject` names the whole value, such as `the result`. */
export function describeMismatch(subject: string, { path, expected, actual }: Mismatch): string {
  const place = path ? `\`${path}\` of ${subject}` : subject;
  if (!Array.isArray(expected) || !Array.isArray(actual)) {
    return `${place} should be ${shown(expected)}, but is ${shown(actual)}`;
  }
  return `${place} should have ${expected.length} ${expected.length === 1 ? 'item' : 'items'}, but has ${actual.length}`;
}
