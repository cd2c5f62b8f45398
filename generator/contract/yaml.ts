// The only place where a user's text becomes YAML. The yaml library's stringifier would be many times slower.
import type { Json } from '../../runtime/spec-entry.js';
import type { Yaml } from '../model/language/contract-parts.js';

export type { Yaml };

const LONGEST_FLOW = 80;
const LONGEST_KEY = 1000;
const PLAIN_IN_FLOW = /^[\p{L}$_][\p{L}\p{N}$_?.*()|/ -]*(?<! )$/u;
/** A size or a duration, neither of which YAML takes for a number. */
const MEASURE = /^(?:\d*\.\.\d*|\d+(?:ms|[hms]))$/;
const PLAIN_IN_BLOCK = /^[\p{L}$_][\p{L}\p{N}$_?.*()|/ ,;'’!%&+=<>@-]*(?<! )$/u;
/** These are quoted. The words that only YAML 1.1 takes for booleans are included, so that every tool reads alike. */
const KEYWORD = /^(?:null|true|false|yes|no|on|off|y|n)$/i;
const INVISIBLE = /[\u007f-\u00a0\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufffd-\uffff]/g;

function quoted(text: string): string {
  return JSON.stringify(text).replace(INVISIBLE, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function scalar(text: string, plain: RegExp): string {
  return plain.test(text) && !KEYWORD.test(text) ? text : quoted(text);
}

function flow(value: Json): string {
  if (typeof value === 'string') return scalar(value, PLAIN_IN_FLOW);
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
  const entries = Object.entries(value).map(([key, entry]) => `${flow(key)}: ${flow(entry)}`);
  return entries.length > 0 ? `{ ${entries.join(', ')} }` : '{}';
}

function holdsMap(value: Yaml): boolean {
  return value instanceof Map || (Array.isArray(value) && value.some(holdsMap));
}

/** The mapping as a plain object, which is written on one line, if it is short and holds no other mapping. */
export function compact(mapping: Map<string, Yaml>): Yaml {
  if ([...mapping.values()].some(holdsMap)) return mapping;
  const plain = Object.fromEntries(mapping) as Json;
  return flow(plain).length > LONGEST_FLOW ? mapping : plain;
}

/** The value on one line, or undefined if it takes several. */
function oneLine(value: Yaml): string | undefined {
  if (typeof value === 'string') return MEASURE.test(value) ? value : scalar(value, PLAIN_IN_BLOCK);
  if (holdsMap(value)) return value instanceof Map && value.size === 0 ? '{}' : undefined;
  const text = flow(value as Json);
  return Array.isArray(value) && text.length > LONGEST_FLOW ? undefined : text;
}

function lines(value: Yaml, indent: string): string {
  let text = '';
  if (value instanceof Map) {
    for (const [key, entry] of value) text += yamlEntry(key, entry, indent);
    return text;
  }
  for (const item of value as readonly Yaml[]) {
    const short = oneLine(item);
    text += `${indent}- ${short === undefined ? lines(item, `${indent}  `).slice(indent.length + 2) : `${short}\n`}`;
  }
  return text;
}

/** Whether it has several lines, which YAML gives back unchanged from a `|-` block. */
function suitsBlock(text: string): boolean {
  return text.includes('\n') && text === text.trim() && !/[^\P{C}\n]|[^\P{Z} ]/u.test(text);
}

/** `key: value`, with its indent and its final line break. */
export function yamlEntry(key: string, value: Yaml, indent = ''): string {
  const name = key === 'on' ? key : scalar(key, PLAIN_IN_FLOW);
  // YAML allows an implicit key 1,024 characters.
  const head = name.length > LONGEST_KEY ? `${indent}? ${name}\n${indent}:` : `${indent}${name}:`;
  if (key === 'sql' && typeof value === 'string' && suitsBlock(value))
    return `${head} |-\n${value.replace(/^(?=.)/gm, `${indent}  `)}\n`;
  const short = oneLine(value);
  return short === undefined ? `${head}\n${lines(value, `${indent}  `)}` : `${head} ${short}\n`;
}
