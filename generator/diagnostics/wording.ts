// Small pieces that messages are made of.
import { oneLine } from '../../runtime/support/text.js';
import { type Rule, type RuleInfo, rule, type Wording } from './diagnostic.js';

const LONGEST_QUOTE = 80;
const LONGEST_LIST = 16;
const MOST_CANDIDATES = 5000;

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

/** Whether at most `edits` changes turn the rest of `a` into the rest of `b`. Swapping neighbours is one change. */
function isWithin(edits: number, a: string, b: string, fromA = 0, fromB = 0): boolean {
  let [i, j] = [fromA, fromB];
  while (i < a.length && a[i] === b[j]) [i, j] = [i + 1, j + 1];
  const [restA, restB] = [a.length - i, b.length - j];
  if (restA === 0 || restB === 0) return restA + restB <= edits;
  if (edits === 0 || Math.abs(restA - restB) > edits) return false;
  const after = (skipA: number, skipB: number): boolean => isWithin(edits - 1, a, b, i + skipA, j + skipB);
  return after(1, 1) || after(1, 0) || after(0, 1) || (a[i] === b[j + 1] && a[i + 1] === b[j] && after(2, 2));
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
    while (candidate !== name && allowed >= 0 && isWithin(allowed, word, other))
      [best, allowed] = [candidate, allowed - 1];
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
