// Columns are in code point order, in which only ASCII letters have a case. So what changes or ignores case is given
// Unicode's rules, or a search for "émile" would miss "Émile".
import { spelling, type Token } from './tokens.js';

const UNICODE = 'collate "und-x-icu"';
const CHANGES_CASE = /^(?:lower|upper|initcap)$/;
const IGNORES_CASE = /^(?:ilike|!?~~?\*)$/;

/** A result that kept the collation would sort by it and use no index. Going through jsonb drops it, and `name` brings "C". */
const BACK_TO_CODE_POINTS = ['((to_jsonb(', ") #>> '{}') || ''::name::text)"] as const;

/** By the index of a token: what PostgreSQL gets in front of it, and behind it. */
export type Insertions = Readonly<Record<'before' | 'after', Map<number, string>>>;

function closerOf(words: readonly string[], opener: number): number {
  for (let [at, depth] = [opener, 0]; ; at++) {
    depth += words[at] === '(' ? 1 : words[at] === ')' ? -1 : 0;
    if (depth === 0) return at;
  }
}

/** The brackets must be balanced. An operand with a `collate` of its own is left as it is. */
export function withUnicodeCase(tokens: readonly Token[]): Insertions {
  const words = tokens.map(spelling);
  const [before, after] = [new Map<number, string>(), new Map<number, string>()];
  for (const [at, word] of words.entries()) {
    if (words[at - 1] === '.' || words[at - 1] === 'as') continue;
    if (CHANGES_CASE.test(word) && words[at + 1] === '(') {
      const closer = closerOf(words, at + 1);
      if (words[closer - 2] === 'collate') continue;
      before.set(at, BACK_TO_CODE_POINTS[0]).set(closer, `) ${UNICODE}`);
      after.set(at + 1, '(').set(closer, BACK_TO_CODE_POINTS[1]);
    } else if (IGNORES_CASE.test(word)) {
      const start = words[at - 1] === 'not' ? at - 1 : at;
      if (words[start - 2] !== 'collate') before.set(start, ` || '' ${UNICODE} `);
    }
  }
  return { before, after };
}
