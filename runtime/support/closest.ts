const LONGEST_NAME = 80;
const MOST_CANDIDATES = 5000;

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
  return name.slice(0, LONGEST_NAME).toLowerCase().replace(/[-_ ]/g, '');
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
