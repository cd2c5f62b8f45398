// The registries, which hand the specs to the runtime as data, and the files that go with them.
import { capabilitySql, type ReadViewNames, reachableShapes } from '../../runtime/spec-entry.js';
import { type Digests, NO_DIGESTS } from '../check/modules/digests.js';
import type { Capability, System } from '../model/model.js';
import { commentText, docComment, type ImportExtension, importPath, stringLiteral } from '../print/encode.js';
import { Code, literal } from '../print/literal.js';
import { type Files, MARKER, paragraphs } from '../print/marker.js';
import { camelCase, Names, pascalCase } from '../print/names.js';
import { blockType, typeAlias } from '../print/type-layout.js';
import { nameShapes, type Plan, planOf } from './slots.js';
import { emitTypes } from './types/emit.js';
import { ValueTypes } from './types/values.js';
import { emitValidators } from './validators.js';

const GIT_ATTRIBUTES = `# ${MARKER}
# A review shows the contracts and the map, and folds the rest. Line ends are LF on every machine.
* text eol=lf linguist-generated
contract.yaml -linguist-generated
map.md -linguist-generated
`;

const GIT_IGNORE = `# ${MARKER}
# The editor schema is the same for every project, so \`atlas generate\` writes it and nobody commits it.
/spec.schema.json
`;

function capabilityRegistry(
  { capability, spec, slots }: Plan,
  hasHandlers: boolean,
  extension: ImportExtension,
): string {
  const decideModule = importPath(`${capability.name}/registry.ts`, capability.decideModule, extension);
  const head = [`// ${MARKER}`, "import type { Capability } from 'atlas-spec/runtime';"];
  if (hasHandlers) head.push(`import handlers from ${decideModule};`);
  if (slots.length > 0) head.push(`import * as codecs from './validators${extension}';`);
  const value = literal({ ...spec, handlers: hasHandlers ? new Code('handlers') : {} }, { used: Infinity });
  return paragraphs(head.join('\n'), `${docComment(capability.intent)}export const capability: Capability = ${value};`);
}

function schemaSql({ capability, spec }: Plan, digests: Digests, readNames?: ReadViewNames): string {
  return `-- ${MARKER}
-- The tables of ${commentText(capability.name)}, and their views for psql and BI tools.
-- The runtime applies these statements when it migrates.

${capabilitySql(spec, digests.facts, readNames).trimEnd()}
`;
}

export function emitCapabilityCode(
  capability: Capability,
  extension: ImportExtension,
  digests: Digests = NO_DIGESTS,
  readNames?: ReadViewNames,
): Files {
  const { name } = capability;
  const plan = planOf(capability, digests);
  const types = emitTypes(plan);
  return [
    [`${name}/types.ts`, types.text],
    [`${name}/registry.ts`, capabilityRegistry(plan, types.hasHandlers, extension)],
    [`${name}/validators.ts`, emitValidators(plan)],
    [`${name}/schema.sql`, schemaSql(plan, digests, readNames)],
  ];
}

const FIXED_NAMES = ['atlas', 'registry', 'Api', 'Actor', 'Invariants'];

function apiType(apis: readonly string[]): string {
  const parts = ['commands', 'queries', 'collections'].map((name) => ({
    name,
    type: apis.map((api) => `\n  & ${api}[${stringLiteral(name)}]`).join('') || '{}',
  }));
  const type = blockType([{ name: 'actor', type: 'atlas.Given<Actor>' }, ...parts]);
  return typeAlias('Api', type, 'The types of `dispatch`, `query` and `read`, by name.');
}

/** The system's `registry.ts`. It names no handler, so it changes only when a capability comes or goes. */
function systemRegistry({ capabilities, actor, tenancy }: System, extension: ImportExtension): string {
  const names = new Names(FIXED_NAMES);
  const named = actor ? reachableShapes([actor.shape], actor.named) : {};
  const values = new ValueTypes(named, nameShapes(named, names), names);
  const head = [`// ${MARKER}`, "import type * as atlas from 'atlas-spec/runtime';"];
  const from = (module: string): string => importPath('registry.ts', module, extension);
  const imported = capabilities.map(({ name, tasks, tasksModule }) => {
    const spec = names.allocate(camelCase(name));
    const api = names.allocate(`${pascalCase(name)}Api`);
    const handlers = tasks.length > 0 && names.allocate(`${camelCase(name)}Tasks`);
    if (handlers) head.push(`import ${handlers} from ${from(tasksModule)};`);
    head.push(`import { capability as ${spec} } from ${from(`generated/${name}/registry.ts`)};`);
    head.push(`import type { Api as ${api} } from ${from(`generated/${name}/types.ts`)};`);
    return { api, value: new Code(handlers ? `{ ...${spec}, taskHandlers: ${handlers} }` : spec) };
  });
  const retired = [...new Set(capabilities.flatMap((capability) => capability.retired))].sort();
  const registry = {
    capabilities: imported.map(({ value }) => value),
    actor: actor && { shape: actor.shape, named },
    tenancy,
    retired: retired.length > 0 ? retired : undefined,
  };
  return paragraphs(
    head.join('\n'),
    values.declareNamedShapes(),
    values.declareActor(actor),
    apiType(imported.map(({ api }) => api)),
    `/** The rules of an \`*.invariants.ts\` module, which \`atlas simulate\` tries to break. */
export type Invariants = atlas.InvariantsOver<Api['collections']>;

/** The whole system, for \`createRuntime\`. */
export const registry: atlas.Registry<Api> = ${literal(registry, { used: Infinity })};`,
  );
}

export function emitSystemCode(system: System, extension: ImportExtension): Files {
  return [
    ['registry.ts', systemRegistry(system, extension)],
    ['.gitattributes', GIT_ATTRIBUTES],
    ['.gitignore', GIT_IGNORE],
  ];
}
