import type { Json } from '../../runtime/spec-entry.js';
import type { Format, Yaml } from '../model/language/contract-parts.js';
import { CONTRACT } from '../model/language/files.js';
import type { System } from '../model/model.js';
import { jsonSchema } from '../print/json-schema.js';
import { contractOf } from './contract.js';

const FORMAT: Format = { keepsEmpty: true, shape: jsonSchema, compact: (mapping) => mapping };

function asJson(value: Yaml): Json {
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, entry]) => [key, asJson(entry)]));
  return Array.isArray(value) ? value.map(asJson) : (value as Json);
}

/** Every capability's contract under the keys of `contract.yaml`. Each shape is a JSON Schema that stands alone. */
export function systemSchema({ capabilities }: System): Json {
  return {
    jsonSchemaDialect: 'https://json-schema.org/draft/2020-12/schema',
    capabilities: Object.fromEntries(
      capabilities.map((it) => [it.name, asJson(CONTRACT.write(contractOf(it), FORMAT))]),
    ),
  };
}
