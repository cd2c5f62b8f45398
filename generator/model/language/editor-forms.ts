// Builders for the JSON Schema that editors read. It only guides the typing: `atlas check` has the last word.
import type { JsonObject } from '../model.js';
import type { Keys } from './key.js';

export type Schema = JsonObject;

export const TEXT: Schema = { type: 'string' };
export const INT: Schema = { type: 'integer' };
export const FLAG: Schema = { type: 'boolean' };
export const ANYTHING: Schema = {};
export const PASCAL_CASE: Schema = { type: 'string', pattern: '^[A-Z][A-Za-z0-9]*$' };
export const KEBAB_CASE: Schema = { type: 'string', pattern: '^[a-z0-9]+(-[a-z0-9]+)*$' };
export const SHAPE: Schema = ref('shape');

/** Draft 7 ignores whatever stands beside `$ref`, hence the `allOf`. */
export function ref(definition: 'shape' | 'key' | 'read' | 'example'): Schema {
  return { allOf: [{ $ref: `#/definitions/${definition}` }] };
}

/** One word that may be written, with its meaning. */
export function word(text: string, description: string): Schema {
  return { description, const: text };
}

/** A mapping with fixed keys. */
export function block(keys: Keys): Schema {
  const entries = Object.entries(keys);
  const required = entries.filter(([, key]) => key.required).map(([name]) => name);
  return {
    type: 'object',
    properties: Object.fromEntries(
      entries.map(([name, { description, editor }]) => [name, { description, ...editor }]),
    ),
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}

/** A mapping whose keys the user chooses. Like a list, it may be left empty. */
export function named(value: Schema): Schema {
  return { type: ['object', 'null'], additionalProperties: value };
}

export function list(item: Schema): Schema {
  return { type: ['array', 'null'], items: item };
}

export function either(...schemas: readonly Schema[]): Schema {
  return { anyOf: [...schemas] };
}

export function blockOrEmpty(keys: Keys): Schema {
  return { ...block(keys), type: ['object', 'null'] };
}
