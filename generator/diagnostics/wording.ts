// Small pieces that messages are made of.

import { closest, oneLine } from '../../runtime/spec-entry.js';
import type { Span, Wording } from './diagnostic.js';

const LONGEST_QUOTE = 80;
const LONGEST_LIST = 16;

/** The user's text inside a message: one line, and not too long. */
export function quote(text: string): string {
  return `\`${oneLine(text, LONGEST_QUOTE)}\``;
}

/** Points at a declaration, if its place is known. */
export function declaredHere(at: Span | undefined): NonNullable<Wording['related']> {
  return at ? [{ at, label: 'declared here' }] : [];
}

export function listOf(names: Iterable<string>, conjunction: 'and' | 'or' = 'and'): string {
  const all = [...names];
  const shown = all.slice(0, LONGEST_LIST).map(quote);
  const last = all.length > LONGEST_LIST ? `${all.length - LONGEST_LIST} more` : shown.pop();
  return shown.length > 0 ? `${shown.join(', ')} ${conjunction} ${last}` : (last ?? '');
}

/** The help for an unknown name: the nearest one, or else what there is to choose from. */
export function suggestion(name: string, candidates: Iterable<string>, otherwise?: string): string {
  const all = [...candidates];
  const near = closest(name, all);
  if (near !== undefined) return `Did you mean ${quote(near)}?`;
  return otherwise ?? (all.length > 0 ? `Use ${listOf(all, 'or')}.` : 'None is declared.');
}
