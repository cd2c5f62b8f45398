// Small pieces that messages are made of.
import { oneLine } from '../../runtime/support/text.js';
import { type Rule, type RuleInfo, rule, type Wording } from './diagnostic.js';

const LONGEST_QUOTE = 80;
const LONGEST_LIST = 16;
const MOST_CANDIDATES = 2000;

/** A rule with several causes, each worded where it is found. */
export function wordedRule(info: RuleInfo): Rule<Wording> {
  return rule<Wording>(info, (wording) => wording);
}

/** The user's text inside a message: one line, and not too long. */
export function quote(text: string): string {
  return `\`${oneLine(text, LONGEST_QUOTE)}\``;
}

export function listOf(names: Iterable<string>, conjunction: 'and' | 'or' = 'and'): string {
  const all = [...names];
  const shown = all.slice(0, LONGEST_LIST).map(quote);
  const last = all.length > LONGEST_LIST ? `${all.length - LONGEST_LIST} more` : shown.pop();
  return shown.length > 0 ? `${shown.join(', ')} ${conjunction} ${last}` : (last ?? '');
}

/** Edits between two words, where swapping neighbours is one edit. */
function distance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 1; row <= a.length; row++) {
    const current = [row];
    for (let column = 1; column <= b.length; column++) {
      const swapped = a[row - 1] === b[column - 2] && a[row - 2] === b[column - 1];
      current[column] = Math.min(
        (previous[column] ?? Infinity) + 1,
        (current[column - 1] ?? Infinity) + 1,
        (previous[column - 1] ?? Infinity) + (a[row - 1] === b[column - 1] ? 0 : 1),
        swapped ? (older[column - 2] ?? Infinity) + 1 : Infinity,
      );
    }
    [older, previous] = [previous, current];
  }
  return previous[b.length] ?? Infinity;
}

function folded(name: string): string {
  return name.slice(0, LONGEST_QUOTE).toLowerCase().replace(/[-_ ]/g, '');
}

/** The candidate that `name` is most likely a slip for. */
export function closest(name: string, candidates: Iterable<string>): string | undefined {
  const word = folded(name);
  let best: string | undefined;
  let allowed = Math.min(3, Math.floor((word.length + 1) / 3));
  let tried = 0;
  for (const candidate of candidates) {
    if (++tried > MOST_CANDIDATES) break;
    const other = folded(candidate);
    if (candidate === name || Math.abs(other.length - word.length) > allowed) continue;
    const edits = distance(word, other);
    if (edits <= allowed) [best, allowed] = [candidate, edits - 1];
  }
  return best;
}

/** The help for an unknown name: the nearest one, or else what there is to choose from. */
export function suggestion(name: string, candidates: Iterable<string>, otherwise?: string): string {
  const all = [...candidates];
  const near = closest(name, all);
  if (near !== undefined) return `Did you mean ${quote(near)}?`;
  return otherwise ?? (all.length > 0 ? `Use ${listOf(all, 'or')}.` : 'None is declared.');
}
