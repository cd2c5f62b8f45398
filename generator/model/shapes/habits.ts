// Spellings from TypeScript, JSON Schema and SQL, and what Atlas calls the same thing.

import type { Span, Wording } from '../../diagnostics/diagnostic.js';
import { quote } from '../../diagnostics/wording.js';
import { keyBefore } from '../../load/habits.js';
import { entryOf, type MapNode, textOf, type YamlNode } from '../../load/nodes.js';
import { BUILT_INS } from '../language/shapes.js';

const OTHER_NAMES = new Map(
  Object.entries({
    string: ['str', 'text', 'varchar', 'char', 'url', 'uri'],
    int: ['integer', 'long', 'bigint', 'smallint', 'int32', 'int64', 'i32', 'i64', 'uint'],
    number: ['float', 'double', 'decimal', 'numeric', 'real', 'float64', 'f64'],
    boolean: ['bool'],
    json: ['any', 'unknown', 'object', 'jsonb'],
    instant: ['datetime', 'date-time', 'timestamp', 'timestamptz'],
    uuid: ['guid'],
    '[string]': ['array', 'list'],
    '{ $map: string }': ['map', 'dict'],
  }).flatMap(([ours, theirs]) => theirs.map((name) => [name, ours] as const)),
);

/** Atlas's name for a type that is known elsewhere as `name`. */
export function ourName(name: string): string | undefined {
  const lower = name.toLowerCase();
  return BUILT_INS.has(lower) ? lower : OTHER_NAMES.get(lower);
}

function ours(text: string): string {
  return ourName(text.trim()) ?? text.trim();
}

function enumOf(values: string, separator: RegExp): string {
  const names = values.split(separator).map((value) => value.trim().replace(/^(['"])(.*)\1$/, '$2'));
  return `enum(${names.filter(Boolean).join(' | ')})`;
}

function alternatives(text: string): string {
  const isShape = (part: string): boolean => /^[A-Z][a-z]/.test(part) || BUILT_INS.has(part.replace(/\(.*/, ''));
  return text.split('|').some((part) => isShape(part.trim()))
    ? '{ $tag: kind, $oneOf: { one: { … }, other: { … } } }'
    : enumOf(text, /\|/);
}

type Habit = readonly [pattern: RegExp, message: string, rewrite: (first: string, second: string) => string];

const LIST = 'a list is written with its item inside brackets';
const RANGE = 'a range is written `min..max`';
const OPTIONAL = 'an optional field has a `?` after its name';
const HABITS: readonly Habit[] = [
  [
    /^enum ?[([{<](.*[,'"].*)[)\]}>]$/,
    'the values of an enum are parted by `|`, without quotes',
    (all) => enumOf(all, /[,|]/),
  ],
  [/^enum ?[([{<](.*)[)\]}>]$/i, 'an enum is written `enum(one | other)`', (all) => enumOf(all, /\|/)],
  [/^(?:Array|List|Set) ?[<([](.+)[>)\]]$/i, LIST, (item) => `[${ours(item)}]`],
  [
    /^(?:Record|Map|Dict) ?[<([](?:\w+,)?(.+)[>)\]]$/i,
    'a map is written with `$map`',
    (value) => `{ $map: ${ours(value)} }`,
  ],
  [/^(.+)\[\]$/, LIST, (item) => `[${ours(item)}]`],
  [/^(\[.+\])$/, 'a list is no short form, so it stands without quotes or a word before it', (list) => list],
  [/^(.+?) ?(?:\?|\| ?undefined)$/, OPTIONAL, ours],
  [/^optional[ <(]([^>]+?)[>)]?$/i, OPTIONAL, ours],
  [/^nullable[ <(]([^>]+?)[>)]?$/i, 'null is allowed with `| null`', (shape) => `${ours(shape)} | null`],
  [/^(.+?)(?:!| required)$/, 'a field is required unless its name ends in `?`', ours],
  [/^(.+) sensitive$/, '`sensitive` goes before the shape', (shape) => `sensitive ${ours(shape)}`],
  [/^(\w+ ?\([^,]*), ?(.*\))$/, RANGE, (from, to) => `${from}..${to}`],
  [/^(\w+\(\d+)(?:-|\.\.\.)(\d+\))$/, RANGE, (from, to) => `${from}..${to}`],
  [/^(\w+)\((\d+)\)$/, RANGE, (name, max) => `${ours(name)}(..${max})`],
  [
    /^(.+?) ?= ?(.+)$/,
    'a default is given with `$default`',
    (shape, value) => `{ $type: ${ours(shape)}, $default: ${value} }`,
  ],
  [/^(.+\|.+)$/, 'in a short form, `|` only adds `null`', alternatives],
];

const LONGEST_HABIT = 300;

/** What `text`, which is no short form, was probably meant to be. `whole` puts back the marks around it. */
export function habitOf(text: string, at: Span, whole: (shape: string) => string): Wording | undefined {
  if (text.length > LONGEST_HABIT) return undefined;
  for (const [pattern, message, rewrite] of HABITS) {
    const match = pattern.exec(text);
    if (!match) continue;
    const key = message === OPTIONAL ? `${keyBefore(at)}?: ` : '';
    return { message, help: `Write ${quote(key + whole(rewrite(match[1] ?? '', match[2] ?? '')))}.` };
  }
  return undefined;
}

const SCHEMA_KEYWORDS = new Set(
  'type required optional nullable description default format pattern enum items properties additionalProperties minimum maximum min max minLength maxLength minItems maxItems sensitive'.split(
    ' ',
  ),
);

function schemaShape(node: YamlNode | undefined): string {
  const keyword = (key: string): string | undefined => {
    const value = entryOf(node, key)?.value;
    return value?.kind === 'scalar' ? value.text : undefined;
  };
  const values = entryOf(node, 'enum')?.value;
  const type = keyword('type') ?? textOf(node) ?? '…';
  if (type === 'array') return `[${schemaShape(entryOf(node, 'items')?.value)}]`;
  if (type === 'object') return '{ field: string, other?: int }';
  const min = keyword('minimum') ?? keyword('min') ?? keyword('minLength') ?? '';
  const max = keyword('maximum') ?? keyword('max') ?? keyword('maxLength') ?? '';
  const base =
    values?.kind === 'list'
      ? `enum(${values.items.map((item) => (item.kind === 'scalar' ? item.text : '…')).join(' | ')})`
      : `${ourName(keyword('format') ?? '') ?? ours(type)}${min || max ? `(${min}..${max})` : ''}`;
  const short = `${keyword('sensitive') === 'true' ? 'sensitive ' : ''}${base}${keyword('nullable') === 'true' ? ' | null' : ''}`;
  const marks = Object.entries({ description: '$doc', default: '$default', pattern: '$pattern' }).flatMap(
    ([theirs, mark]) => (keyword(theirs) === undefined ? [] : [`, ${mark}: ${keyword(theirs)}`]),
  );
  return marks.length > 0 ? `{ $type: ${short}${marks.join('')} }` : short;
}

/** `{ type: string, format: email }` is a valid object, so JSON Schema is only assumed when a value is not a shape. */
export function schemaHabitOf(node: MapNode, isShape: (text: string) => boolean): Wording | undefined {
  const type = textOf(entryOf(node, 'type')?.value);
  if (type === undefined || node.entries.length < 2) return undefined;
  if (!node.entries.every(({ key }) => SCHEMA_KEYWORDS.has(key))) return undefined;
  const givesAway = (value: YamlNode): boolean =>
    value.kind === 'list'
      ? value.items.length !== 1 || value.items.some(givesAway)
      : value.kind === 'scalar' && !isShape(textOf(value) ?? '');
  const foreign = node.entries.some(({ key, value }) => key !== 'type' && key !== 'items' && givesAway(value));
  if (!foreign && type !== 'object' && type !== 'array') return undefined;
  return {
    message: 'this is JSON Schema, which Atlas would read as an object with a field called `type`',
    help: `Write ${quote(schemaShape(node))}. A field is required unless its name ends in \`?\`.`,
  };
}
