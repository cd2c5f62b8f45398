// How the values of an enum are written: all of them in quotes, or none.
import { quote } from '../../diagnostics/wording.js';

const NUMBER = /^[-+]?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const OPENING_QUOTE = /^['"`‘“]/;
const QUOTED = /^(['"]).*\1$/;

export function isQuoted(value: string): boolean {
  return QUOTED.test(value);
}

export function opensQuote(value: string): boolean {
  return OPENING_QUOTE.test(value);
}

export function unquoted(value: string): string {
  return /^['"`‘“].*['"`’”]$/.test(value) ? value.slice(1, -1) : value;
}

/** The kind that values without quotes would be taken for, if it is not text. */
function apparentKind(values: readonly string[]): 'numbers' | 'booleans' | undefined {
  const present = values.filter((value) => value !== 'null');
  if (present.length === 0) return undefined;
  if (present.every((value) => NUMBER.test(value))) return 'numbers';
  return present.every((value) => value === 'true' || value === 'false') ? 'booleans' : undefined;
}

export function spellEnum(values: readonly string[]): string {
  const needsQuotes = apparentKind(values) || values.some((value) => opensQuote(value) || value !== value.trim());
  return `enum(${values.map((value) => (needsQuotes ? `'${value}'` : value)).join(' | ')})`;
}

function numberShape(values: readonly string[], whole: (shape: string) => string): string {
  const numbers = [...new Set(values.map(Number))].sort((a, b) => a - b);
  const [min = 0, max = 0] = [numbers[0], numbers.at(-1)];
  const areInts = numbers.every(Number.isSafeInteger);
  const shape = quote(whole(`${areInts ? 'int' : 'number'}(${min}..${max})`));
  return areInts && max - min + 1 === numbers.length ? shape : `${shape} and refuse those in between in the handler`;
}

/** What to write for one of these values, as they were written. `whole` puts back the marks around a shape. */
export function adviceOnValues(written: readonly string[], marked: (shape: string) => string): string {
  const given = written.filter((value) => value !== 'null');
  const whole = (shape: string): string => {
    const text = given.length < written.length ? `${shape} | null` : shape;
    return marked(text).replace('| null | null', '| null');
  };
  const values = given.map(unquoted);
  if (values.some((value) => /[,|]/.test(value))) {
    return 'A value of an enum cannot hold `,` or `|`. Write `{ $type: string, $pattern: … }` for such text.';
  }
  const asText = quote(whole(spellEnum(values)));
  const kind = apparentKind(given);
  if (!kind) return `Write ${asText}.`;
  const other = kind === 'numbers' ? numberShape(given, whole) : quote(whole('boolean'));
  return `For ${kind}, write ${other}. For text, write ${asText}.`;
}

/** Why values that do not all stand in quotes could be misread, if they could. */
export function doubtAbout(written: readonly string[]): string | undefined {
  if (written.some(opensQuote)) return 'the quotes would be part of these values';
  const kind = apparentKind(written);
  return kind && `an enum holds text, but these values look like ${kind}`;
}
