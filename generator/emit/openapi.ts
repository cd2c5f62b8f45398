// Each capability's part is cached as text, so that watch mode prints only the capability that was edited.
import { cached, type Json } from '../../runtime/spec-entry.js';
import type { Capability, JsonObject, System } from '../model/model.js';
import { LINE_WIDTH } from '../print/literal.js';
import { type Files, MARKER } from '../print/marker.js';
import { operationsOf } from './openapi/operations.js';
import { PROBLEM_SCHEMA, sharedComponents } from './openapi/responses.js';

interface Part {
  readonly tags: string;
  readonly paths: string;
  readonly schemas: string;
}

/** An object with nothing nested in it reads well on a longer line. */
const FLAT_WIDTH = 160;
const WRAPPERS = /^(post|schema|application\/(problem\+)?json)$/;

/**
 * JSON that breaks only where a line would be too long. OpenAPI wraps much in objects of one member, such as
 * `content`, and those open on the same line as their member.
 */
function print(value: Json, indent: string, used: number): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const [only, ...others] = Object.entries(value);
  if (only && others.length === 0 && WRAPPERS.test(only[0]))
    return `{ "${only[0]}": ${print(only[1], indent, used + only[0].length + 8)} }`;
  const isList = Array.isArray(value);
  const parts = isList ? value.map((item) => print(item, `${indent}  `, 1)) : pairs(value as JsonObject, `${indent}  `);
  if (parts.length === 0) return isList ? '[]' : '{}';
  const widest = Object.values(value).some((item) => typeof item === 'object') ? LINE_WIDTH : FLAT_WIDTH;
  if (parts.reduce((width, part) => width + part.length + 2, indent.length + used + 2) <= widest)
    return isList ? `[${parts.join(', ')}]` : `{ ${parts.join(', ')} }`;
  return `${isList ? '[' : '{'}\n${indent}  ${parts.join(`,\n${indent}  `)}\n${indent}${isList ? ']' : '}'}`;
}

function pairs(object: JsonObject, indent: string): string[] {
  return Object.entries(object).map(([key, item]) => `${JSON.stringify(key)}: ${print(item, indent, key.length + 5)}`);
}

/** An object's members without its braces, to be joined with those of others. */
function members(object: JsonObject, depth: number): string {
  const indent = '  '.repeat(depth);
  return pairs(object, indent)
    .map((pair) => indent + pair)
    .join(',\n');
}

function partOf(capability: Capability): Part {
  const { name, intent } = capability;
  const { paths, schemas } = operationsOf(capability);
  const tag = `    ${print({ name, ...(intent && { description: intent }) }, '    ', 1)}`;
  return { tags: Object.keys(paths).length > 0 ? tag : '', paths: members(paths, 2), schemas: members(schemas, 3) };
}

const emitted = new WeakMap<Capability, Part>();

export function emitOpenApi({ capabilities, tenancy }: System): Files {
  const parts = capabilities.map((capability) => cached(emitted, capability, () => partOf(capability)));
  parts.unshift({ tags: '', paths: '', schemas: members({ Problem: PROBLEM_SCHEMA }, 3) });
  const joined = (section: keyof Part): string => parts.flatMap((part) => part[section] || []).join(',\n');
  const text = `{
  "x-generated": "${MARKER}",
  "openapi": "3.1.0",
  "info": { "title": "Commands and queries", "version": "1" },
  "tags": [
${joined('tags')}
  ],
  "paths": {
${joined('paths')}
  },
  "components": {
${members(sharedComponents(tenancy), 2)},
    "schemas": {
${joined('schemas')}
    }
  }
}
`;
  return [['openapi.json', text]];
}
