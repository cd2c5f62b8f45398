// The structure of a `$pattern`. JavaScript has already accepted it, in Unicode mode, where the grammar is strict.

export interface Repeat {
  readonly kind: 'repeat';
  readonly body: Term;
  readonly min: number;
  readonly max: number;
  readonly source: string;
}

export type Term =
  | Repeat
  | { readonly kind: 'character'; readonly source: string }
  | { readonly kind: 'sequence' | 'choice' | 'assertion'; readonly terms: readonly Term[] }
  /** `^` or `$`. */
  | { readonly kind: 'edge' };

const GROUP = /\((?:\?(?:<?[=!]|<[^>]*>|[a-z-]*:))?/uy;
const BACKREFERENCE = /\\(?:[1-9]\d*|k<[^>]*>)/uy;
const CHARACTER = /\[(?:\\.|[^\]\\])*\]|\\(?:[pPu]\{[^}]*\}|u[dD][89abAB]..\\u[dD][c-fC-F]..|u.{4}|x..|c.|.)|./suy;
const QUANTIFIER = /(?:([*+?])|\{(\d+)(?:,(\d*))?\})\??/uy;

export function patternTree(pattern: string): Term {
  let at = 0;

  function take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = at;
    const match = token.exec(pattern);
    if (match) at = token.lastIndex;
    return match;
  }

  function choice(): Term {
    const options: Term[] = [];
    do {
      const terms: Term[] = [];
      while (at < pattern.length && !'|)'.includes(pattern.charAt(at))) terms.push(quantified());
      options.push({ kind: 'sequence', terms });
    } while (pattern[at++] === '|');
    return { kind: 'choice', terms: options };
  }

  function quantified(): Term {
    const start = at;
    const body = single();
    const quantifier = take(QUANTIFIER);
    if (!quantifier) return body;
    const [, sign, min = sign === '+' ? 1 : 0, max = sign === '?' ? 1 : sign ? '' : min] = quantifier;
    const source = pattern.slice(start, at);
    return { kind: 'repeat', body, min: Number(min), max: max === '' ? Infinity : Number(max), source };
  }

  function single(): Term {
    const group = take(GROUP);
    if (group) return /[=!]$/.test(group[0]) ? { kind: 'assertion', terms: [choice()] } : choice();
    if (take(/[$^]/y)) return { kind: 'edge' };
    if (take(/\\[bB]/y)) return { kind: 'assertion', terms: [] };
    return { kind: 'character', source: take(BACKREFERENCE) ? '[^]' : (take(CHARACTER)?.[0] ?? '') };
  }

  return choice();
}
