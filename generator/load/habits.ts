// Shapes spelled as in other languages, where YAML itself trips over them.
import type { YAMLError } from 'yaml';
import { rules } from '../diagnostics/catalogue.js';
import type { Span, Wording } from '../diagnostics/diagnostic.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import type { Source } from './parse.js';

const LONGEST_LINE = 2000;
const LONGEST_KEY = 80;
/** What follows a value: `| null` or `?` after a bracket, `[]` after a name, or a list after `sensitive`. */
const TRAILER =
  /(?<=[\]}]) *\| *null\b|(?<=[\]}])\?|(?<=[\w)\]}])(?:\[\])+(?: *\| *null\b)?|(?<=\bsensitive) +(?:\[\w+\]|\{[^{}]*\})/g;

/** The key that a value stands under, if it is on the same line. */
export function keyBefore({ file, start }: Span): string {
  return /([^\s{,][^\n{,:]*?)\??: *$/.exec(file.text.slice(Math.max(0, start - LONGEST_KEY), start))?.[1] ?? 'name';
}

/** Where the name or the bracketed value that ends at `end` starts. */
function valueStart(line: string, end: number): number {
  let depth = 0;
  let start = end;
  for (; start > 0; start--) {
    const character = line.charAt(start - 1);
    if (')]}'.includes(character)) depth++;
    else if (depth === 0 && !/[\w-]/.test(character)) return start;
    else if ('([{'.includes(character)) depth--;
  }
  return line.search(/\S/);
}

function wordingOf(written: string, trailer: string, at: Span): Wording {
  const value = /^[\]}]/.test(written) ? '…' : written;
  if (trailer === '?') {
    return {
      message: 'the `?` of an optional field goes after its name',
      help: `Write ${quote(`${keyBefore(at)}?: ${value}`)}.`,
    };
  }
  if (value === 'sensitive') {
    return {
      message: '`sensitive` goes before a short form only',
      help: `Write ${quote(`{ $type: ${trailer}, $sensitive: true }`)}.`,
    };
  }
  const depth = trailer.split('[]').length - 1;
  const list = `${'['.repeat(depth)}${value}${']'.repeat(depth)}`;
  return {
    message: depth > 0 ? 'a list is written with its item inside brackets' : '`| null` follows a short form only',
    help: `Write ${quote(trailer.endsWith('null') ? `{ $type: ${list}, $nullable: true }` : list)}.`,
  };
}

/** Reports such habits on the lines in error and blanks them out. True if the text is worth parsing again. */
export function repairHabits(findings: Findings, source: Source, errors: readonly YAMLError[]): boolean {
  const pieces: string[] = [];
  let copied = 0;
  let searched = -1;
  for (const { pos } of errors) {
    if (pos[0] <= searched) continue;
    const line = source.lineAt(pos[0]);
    searched = line.start + line.text.length;
    if (line.start < copied || line.text.length > LONGEST_LINE) continue;
    for (const { 0: trailer, index } of line.text.replace(/ #.*/, '').matchAll(TRAILER)) {
      const bare = valueStart(line.text, index);
      // The mark is taken along, so that the hint does not leave it out.
      const start = line.text.slice(0, bare).replace(/\bsensitive +$/, '').length;
      const at = source.span(line.start + start, line.start + index + trailer.length);
      findings.report(rules.shapeSpelling, at, wordingOf(line.text.slice(start, index), trailer.trim(), at));
      source.repaired.add(line.start + index);
      pieces.push(source.text.slice(copied, line.start + index), ' '.repeat(trailer.length));
      copied = line.start + index + trailer.length;
    }
  }
  source.text = pieces.join('') + source.text.slice(copied);
  return pieces.length > 0;
}
