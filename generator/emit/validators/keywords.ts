// What Atlas adds to ajv. The stock keywords for objects and unions nest once for each field, skip a field called
// `__proto__`, and trip over a variant called `constructor`. These print flat calls to the module's other validators.
import { _, type CodeKeywordDefinition, type KeywordCxt, Name } from 'ajv';

export type FieldCheck = readonly [name: string, validator: string, optional: boolean];
export type VariantChecks = {
  readonly tag: string;
  readonly cases: readonly (readonly [name: string, validator: string])[];
};

function fields({ gen, data, schema }: KeywordCxt): void {
  const checks: readonly FieldCheck[] = schema;
  const found = gen.let('found', checks.filter(([, , optional]) => !optional).length);
  for (const [name, validator, optional] of checks) {
    const [present, valid] = [_`Object.hasOwn(${data}, ${name})`, _`${new Name(validator)}(${data}[${name}])`];
    if (optional) gen.code(_`if(${present}){ if(!${valid}) return false; ${found}++; }`);
    else gen.code(_`if(!${present} || !${valid}) return false`);
  }
  gen.code(_`if(Object.keys(${data}).length !== ${found}) return false`);
}

function variants({ gen, data, schema }: KeywordCxt): void {
  const { tag, cases }: VariantChecks = schema;
  for (const [name, validator] of cases) {
    gen.code(_`if(${data}[${tag}] === ${name}) return ${new Name(validator)}(${data})`);
  }
  gen.return(false);
}

/** The runtime words its own errors, so under this keyword ajv builds none. */
function quietly(context: KeywordCxt): void {
  context.subschema({ keyword: context.keyword, createErrors: false }, context.gen.name('valid'));
}

export const KEYWORDS: readonly CodeKeywordDefinition[] = [
  { keyword: 'quietly', code: quietly },
  { keyword: 'fields', type: 'object', code: fields },
  { keyword: 'variants', type: 'object', code: variants },
  { keyword: 'passes', code: (context) => context.pass(_`${new Name(context.schema)}(${context.data})`) },
  {
    keyword: 'nullOr',
    code: (context) => context.pass(_`${context.data} === null || ${new Name(context.schema)}(${context.data})`),
  },
  {
    keyword: 'canonical',
    type: 'string',
    // Ahead of the pattern, which may be slow on text that a format refuses at once.
    before: 'pattern',
    code: (context) => context.pass(_`formats.${new Name(context.schema)}(${context.data})`),
  },
];
