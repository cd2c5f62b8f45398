// Runs ajv, and makes its output a piece of an ES module that does not depend on ajv.
import { Ajv, type Options } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import type { JsonSchema } from '../json-schema.js';
import { KEYWORDS } from './keywords.js';

const OPTIONS: Options = {
  meta: false,
  validateSchema: false,
  strict: false,
  messages: false,
  ownProperties: true,
  // The functions are printed and never called here, so ajv is given a stand-in to evaluate.
  code: { source: true, esm: true, lines: true, process: () => 'return () => {}' },
};

// ajv writes one statement a line and escapes line breaks in strings, so these match nothing that a spec holds.
const REWRITES: readonly (readonly [RegExp, string])[] = [
  [/^(const \w+ = )require\("ajv\/dist\/runtime\/ucs2length"\)\.default;$/gm, '$1(text) => [...text].length;'],
  [/^(const \w+ = )require\("ajv\/dist\/runtime\/equal"\)\.default;$/gm, '$1Object.is;'],
  [/^(function \w+\(data), \{instancePath.*\{$/gm, '$1){'],
  [/^(?:"use strict";|validate\d+\.errors = .*;)?\n/gm, ''],
  [/^export const /gm, 'const '],
];

/** ajv prints a copy of every schema, though only the check of a long enum reads one. */
function withoutUnusedSchemas(code: string): string {
  const used = new Set(code.match(/\bschema\d+(?=\.)/g));
  return code.replace(/^const (schema\d+) = .*\n/gm, (line, name: string) => (used.has(name) ? line : ''));
}

/** Declares a function `(value) => boolean` for each schema, under the name given. */
export function standaloneValidators(schemas: ReadonlyMap<string, JsonSchema>): string {
  // One instance for each module, as ajv numbers its functions across all that an instance has seen.
  const ajv = new Ajv({ ...OPTIONS, keywords: [...KEYWORDS] });
  for (const [name, schema] of schemas) ajv.addSchema({ quietly: schema }, name);
  const code = standalone.default(ajv, Object.fromEntries([...schemas.keys()].map((name) => [name, name])));
  return withoutUnusedSchemas(
    REWRITES.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), code),
  ).trimEnd();
}
