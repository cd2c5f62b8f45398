// Runs ajv, and makes its output a piece of an ES module that does not depend on ajv.
import { Ajv, type Options } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import type { JsonSchema } from '../../print/json-schema.js';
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
  [/^(?:"use strict";|export .*;|validate\d+\.errors = .*;)?\n/gm, ''],
];
const SIGNATURE = /^function validate\d+\(data, .*$/m;
const CONSTANT = /^const ((?:func|pattern|schema)\d+) = .*\n/gm;

/** Each function comes with the constants that it might need. Keeps those that are used, once. */
function withoutSpareConstants(code: string): string {
  const used = new Set(code.match(/\b(?:func|pattern|schema)\d+(?=[.(])/g));
  return code.replace(CONSTANT, (line, name: string) => (used.delete(name) ? line : ''));
}

/** Declares a function `(value) => boolean` for each schema, under the name given. */
export function standaloneValidators(schemas: ReadonlyMap<string, JsonSchema>): string {
  // One instance for each module, as ajv numbers its constants across all that an instance has seen.
  const ajv = new Ajv({ ...OPTIONS, keywords: [...KEYWORDS] });
  // One function at a time: ajv's export of many takes quadratic time, and overflows the stack at a few thousand.
  const functions = [...schemas].map(([name, schema]) =>
    standalone.default(ajv, ajv.compile({ quietly: schema })).replace(SIGNATURE, `function ${name}(data){`),
  );
  const code = REWRITES.reduce(
    (text, [pattern, replacement]) => text.replace(pattern, replacement),
    functions.join('\n'),
  );
  return withoutSpareConstants(code).trimEnd();
}
