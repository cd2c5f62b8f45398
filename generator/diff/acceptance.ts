// Breaking on purpose. A line in the file counts only until it is part of the baseline, so the file can stay as a
// log, and an old line never covers a later break in the same place.
import { groupBy } from '../../runtime/spec-entry.js';
import { type Change, idOf } from './change.js';

export const ACCEPTANCE_FILE = 'accepted-breaks.txt';

function entriesOf(text: string): Map<string, string[]> {
  const lines = text.split(/[\r\n]/).map((line) => line.trim());
  return groupBy(
    lines.filter((line) => line !== '' && !line.startsWith('#')),
    // A subject holds a `#` only inside the quotes of a field's name.
    (line) => line.replace(/"(?:[^"\\]|\\.)*"|(#.*)/g, (match, comment) => (comment ? '' : match)).trimEnd(),
  );
}

/** The entries that the working file has gained over the baseline's. */
export function newAcceptances(baseline: string, working: string): string[] {
  const spent = entriesOf(baseline);
  return [...entriesOf(working)].filter(([id, lines]) => lines.length > (spent.get(id)?.length ?? 0)).map(([id]) => id);
}

export interface Verdict {
  readonly changes: readonly Change[];
  /** Acceptances that name no breaking change. */
  readonly unused: readonly string[];
}

export function accept(changes: readonly Change[], ids: readonly string[]): Verdict {
  const wanted = new Set(ids);
  const breaks = new Set(changes.filter(isOpenBreak).map(idOf));
  return {
    changes: changes.map((it) => (isOpenBreak(it) && wanted.has(idOf(it)) ? { ...it, accepted: true } : it)),
    unused: [...wanted].filter((id) => !breaks.has(id)),
  };
}

export function isOpenBreak({ severity, accepted }: Change): boolean {
  return severity === 'breaking' && !accepted;
}
