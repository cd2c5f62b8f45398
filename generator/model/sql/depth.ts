// How deep PostgreSQL's tree of a statement can get. The embedded database does not recover from running out of stack,
// so this is told from the tokens, before it is asked.
import { SPEC_LIMITS } from '../../diagnostics/limits.js';
import { spelling, type Token } from './tokens.js';

/** What lies within one pair of brackets, or one CASE. */
interface Level {
  readonly opener: string;
  /** Joins, unions and WITH queries, each of which may lie on top of all before it. */
  chained: number;
  /** The operators of the current expression, and of the longest so far. */
  run: number;
  longest: number;
  inner: number;
}

const BRACKET = 4;
const CHAINS = /^(?:join|union|intersect|except)$/;
const STACKS = /^(?:::|\[|not|is|isnull|notnull|in|collate|at|operator)$/;
const SEPARATES = /^(?:,|and|or|when|then|else|select|from|where|on)$/;

function depthOf({ chained, longest, inner }: Level): number {
  return chained + longest + inner;
}

/** The token at which the statement gets too deep, if it does. */
export function tooDeepAt(tokens: readonly Token[]): Token | undefined {
  const levelAfter = (opener: string): Level => ({ opener, chained: 0, run: 0, longest: 0, inner: 0 });
  const outer: Level[] = [];
  let level = levelAfter('');
  for (const [at, token] of tokens.entries()) {
    const [before, word] = [spelling(tokens[at - 1]), spelling(token)];
    if (token.kind === 'word' && before === '.') continue;
    if (CHAINS.test(word)) level.chained++;
    if (word === '(' && (before === 'as' || before === 'materialized')) level.chained += 2;
    if (SEPARATES.test(word) && before !== 'distinct') level.run = 0;
    if (token.kind === 'operator' || STACKS.test(word)) level.longest = Math.max(level.longest, ++level.run);
    if (word === '(' || word === '[' || (word === 'case' && before !== 'as')) {
      outer.push(level);
      level = levelAfter(word);
    } else if (word === ')' || word === ']' || (word === 'end' && level.opener === 'case')) {
      const depth = depthOf(level) + BRACKET;
      level = outer.pop() ?? level;
      level.inner = Math.max(level.inner, depth);
    }
    if (depthOf(level) + outer.length * BRACKET > SPEC_LIMITS.sqlDepth) return token;
  }
  return undefined;
}
