// Runs a `$pattern` on RE2, which takes linear time, with the meaning that it has in JavaScript's Unicode mode.
import type * as re2 from 're2js';
import { cached } from '../../support/objects.js';
import loadRe2 from './load-re2.cjs';

/** What keeps a pattern from running in linear time. */
export interface PatternFlaw {
  readonly kind: 'lookaround' | 'backreference' | 'flags' | 'size';
  readonly source: string;
}

/** The time for each character of a text can grow with this, the size of a pattern once its counts are written out. */
export const LARGEST_PATTERN = 10_000;

const LAST_CODE_POINT = 0x10ffff;
const FIRST_ASTRAL = 0x10000;

/** JavaScript has accepted the pattern in Unicode mode, where the grammar is strict, so its tokens are enough. */
const TOKEN = new RegExp(
  [
    /(?<lookaround>\(\?<?[=!])/,
    /(?<backreference>\\(?:[1-9]\d*|k<[^>]*>))/,
    /(?<flags>\(\?[a-z-]+:)/,
    /(?<group>\((?:\?(?::|<[^>]*>))?)/,
    /(?<count>\{[\d,]+\})/,
    /(?<operator>[$^|)*+?]|\\[bB])/,
    /\[(?:\\.|[^\]\\])*\]/,
    /\\(?:[pPu]\{[^}]*\}|u[dD][89abAB]..\\u[dD][c-fC-F]..|u.{4}|x..|c.|.)/,
    /./,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gsu',
);

const classes = new Map<string, string>();
const programs = new Map<string, re2.RE2JS | PatternFlaw>();

function escaped(codePoint: number): string {
  return `\\x{${codePoint.toString(16)}}`;
}

/**
 * A token that matches one character, as ranges for RE2. JavaScript is asked about each code point, because the two
 * differ on `.`, `\s`, the names in `\p{…}` and the version of Unicode.
 */
function classOf(token: string): string {
  if (token !== '.' && [...token].length === 1) return escaped(token.codePointAt(0) as number);
  const tellsAstralsApart = /\\[pP]|\\u[{dD]|[\u{10000}-\u{10ffff}]/u.test(token);
  const last = tellsAstralsApart ? LAST_CODE_POINT : FIRST_ASTRAL;
  const expression = new RegExp(`^${token}$`, 'u');
  let ranges = '';
  let inside = false;
  for (let codePoint = 0; codePoint <= last; codePoint++) {
    if (expression.test(String.fromCodePoint(codePoint)) === inside) continue;
    ranges += inside ? escaped(codePoint - 1) : `${escaped(codePoint)}-`;
    inside = !inside;
  }
  if (inside) ranges += escaped(LAST_CODE_POINT);
  return ranges ? `[${ranges}]` : `[^${escaped(0)}-${escaped(LAST_CODE_POINT)}]`;
}

function compile(pattern: string): re2.RE2JS | PatternFlaw {
  let translated = '';
  for (const { 0: source, groups = {} } of pattern.matchAll(TOKEN)) {
    const kind = (['lookaround', 'backreference', 'flags'] as const).find((name) => groups[name]);
    if (kind) return { kind, source };
    if (groups.group) translated += '(?:';
    // RE2 takes a count with a leading zero for text.
    else if (groups.count) translated += source.replace(/\b0+(?=\d)/g, '');
    else translated += groups.operator ?? cached(classes, source, () => classOf(source));
  }
  // RE2 looks for a leading literal by code units, and so would find a lone surrogate inside a pair.
  if (/\{d[89a-f]\w\w\}/.test(translated)) translated = `^(?s:.)*(?:${translated})`;

  const { RE2JS, RE2JSException } = (loadRe2 as unknown as () => typeof re2)();
  try {
    const program = RE2JS.compile(translated);
    if (program.programSize() <= LARGEST_PATTERN) return program;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
  }
  return { kind: 'size', source: pattern };
}

function programOf(pattern: string): re2.RE2JS | PatternFlaw {
  return cached(programs, pattern, () => compile(pattern));
}

export function flawInPattern(pattern: string): PatternFlaw | undefined {
  const program = programOf(pattern);
  return 'kind' in program ? program : undefined;
}

/** No spec may hold a pattern with a flaw, but a shape that an earlier release stored may, and keeps its meaning. */
export function matchesPattern(pattern: string, text: string): boolean {
  const program = programOf(pattern);
  return ('kind' in program ? new RegExp(pattern, 'u') : program).test(text);
}
