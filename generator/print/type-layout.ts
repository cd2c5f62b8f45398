// Lays out TypeScript types. Every function returns text that starts at indent 0; nesting indents it.
import { docComment, stringLiteral, typeKey } from './encode.js';

/** Leaves room for the indent and the name that come before a type. */
const INLINE_WIDTH = 80;

export interface Member {
  readonly name: string;
  readonly type: string;
  readonly optional?: boolean | undefined;
  readonly doc?: string | undefined;
}

function indented(text: string): string {
  return text.replaceAll('\n', '\n  ');
}

/** What follows `:` or `=`. A union that is too long for one line starts on the next. */
function afterSign(type: string): string {
  return type.startsWith('\n') ? type : ` ${type}`;
}

function signature({ name, type, optional }: Member): string {
  return `${typeKey(name)}${optional ? '?' : ''}:${afterSign(type)}`;
}

/** An object type with one member a line. */
export function blockType(members: readonly Member[]): string {
  if (members.length === 0) return '{}';
  return `{${members.map((member) => indented(`\n${docComment(member.doc)}${signature(member)};`)).join('')}\n}`;
}

/** An object type, on one line when it is short and has no comments. */
export function objectType(members: readonly Member[]): string {
  const line = `{ ${members.map(signature).join('; ')} }`;
  const fits = line.length <= INLINE_WIDTH && !line.includes('\n') && members.every(({ doc }) => !doc);
  return fits && members.length > 0 ? line : blockType(members);
}

export function unionType(alternatives: readonly string[]): string {
  const distinct = [...new Set(alternatives)];
  if (distinct.length <= 1) return distinct[0] ?? 'never';
  const line = distinct.join(' | ');
  const isNullable = distinct.length === 2 && distinct[1] === 'null';
  if (isNullable || (line.length <= INLINE_WIDTH && !line.includes('\n'))) return line;
  return distinct.map((type) => `\n  | ${indented(indented(type))}`).join('');
}

export function stringUnion(values: readonly string[]): string {
  return unionType(values.map(stringLiteral));
}

export function parenthesised(type: string): string {
  return type.startsWith('\n') ? `(${type}\n)` : `(${type})`;
}

/** Spelled without `Record`, which a user's shape may shadow. */
export function mapType(value: string): string {
  return value.includes('\n') ? `{\n  [key: string]:${indented(afterSign(value))};\n}` : `{ [key: string]: ${value} }`;
}

export function tupleType(items: readonly string[]): string {
  const line = `readonly [${items.join(', ')}]`;
  return line.length <= INLINE_WIDTH ? line : `readonly [${items.map((item) => `\n  ${item},`).join('')}\n]`;
}

export function typeAlias(name: string, type: string, doc?: string): string {
  return `${docComment(doc)}export type ${name} =${afterSign(type)};`;
}
