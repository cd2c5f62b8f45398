// Builders for the JSON Schema that editors read. `atlas check` has the last word: this only guides the typing.
import type { JsonObject } from '../model/model.js';

export type Schema = JsonObject;
export type Properties = Readonly<Record<string, Schema>>;

export const TEXT: Schema = { type: 'string' };
export const FLAG: Schema = { type: 'boolean' };
export const ANYTHING: Schema = {};
export const PASCAL_CASE: Schema = { type: 'string', pattern: '^[A-Z][A-Za-z0-9]*$' };
export const KEBAB_CASE: Schema = { type: 'string', pattern: '^[a-z0-9]+(-[a-z0-9]+)*$' };

/** Draft 7 ignores whatever stands beside `$ref`, hence the `allOf`. */
export function ref(definition: string): Schema {
  return { allOf: [{ $ref: `#/definitions/${definition}` }] };
}

export function described(description: string, schema: Schema): Schema {
  return { description, ...schema };
}

/** A mapping with fixed keys. */
export function block(properties: Properties, required: readonly string[] = []): Schema {
  return {
    type: 'object',
    properties,
    ...(required.length > 0 && { required: [...required] }),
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

export function orEmpty(schema: Schema): Schema {
  return schema.type === 'object' ? { ...schema, type: ['object', 'null'] } : either(schema, { type: 'null' });
}
