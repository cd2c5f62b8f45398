// The registries, which hand the specs to the runtime as data, and the files that go with them.
import { capabilitySql, reachableShapes } from '../../runtime/spec-entry.js';
import type { Capability, System } from '../model/model.js';
import { commentText, docComment, type ImportExtension, importPath, stringLiteral } from '../print/encode.js';
import { Code, literal } from '../print/literal.js';
import type { Files } from '../print/marker.js';
import { camelCase, Names, pascalCase } from '../print/names.js';
import { template } from '../print/template.js';
import { blockType, typeAlias } from '../print/type-layout.js';
import { nameShapes, type Plan, planOf } from './slots.js';
import { emitTypes } from './types/emit.js';
import { ValueTypes } from './types/values.js';
import { emitValidators } from './validators.js';

const renderRegistry = template<{
  decideModule: string | false;
  validators: string | false;
  doc: string;
  capability: string;
}>(new URL('./templates/capability-registry.hbs', import.meta.url));
const renderSchema = template<{ name: string; statements: string }>(new URL('./templates/schema.hbs', import.meta.url));
const renderAttributes = template<object>(new URL('./templates/gitattributes.hbs', import.meta.url));
const renderIgnore = template<object>(new URL('./templates/gitignore.hbs', import.meta.url));

function capabilityRegistry(
  { capability, spec, slots }: Plan,
  hasHandlers: boolean,
  extension: ImportExtension,
): string {
  return renderRegistry({
    decideModule: hasHandlers && importPath(`${capability.name}/registry.ts`, capability.decideModule, extension),
    validators: slots.length > 0 && stringLiteral(`./validators${extension}`),
    doc: docComment(capability.intent),
    capability: literal({ ...spec, handlers: hasHandlers ? new Code('handlers') : {} }, { used: Infinity }),
  });
}

export function emitCapabilityCode(capability: Capability, extension: ImportExtension): Files {
  const { name } = capability;
  const plan = planOf(capability);
  const types = emitTypes(plan);
  return [
    [`${name}/types.ts`, types.text],
    [`${name}/registry.ts`, capabilityRegistry(plan, types.hasHandlers, extension)],
    ...emitValidators(plan),
    [`${name}/schema.sql`, renderSchema({ name: commentText(name), statements: capabilitySql(capability).trimEnd() })],
  ];
}

interface Imports {
  readonly name: string;
  readonly api: string;
  readonly registry: string;
  readonly types: string;
  readonly tasks: { readonly name: string; readonly module: string } | undefined;
}

const FIXED_NAMES = ['atlas', 'registry', 'Api', 'Actor', 'Invariants'];

const renderSystem = template<{ capabilities: readonly Imports[]; declarations: readonly string[]; registry: string }>(
  new URL('./templates/system-registry.hbs', import.meta.url),
);

function apiType(capabilities: readonly Imports[]): string {
  const parts = ['commands', 'queries', 'collections'].map((name) => ({
    name,
    type: capabilities.map(({ api }) => `\n  & ${api}[${stringLiteral(name)}]`).join('') || '{}',
  }));
  const type = blockType([{ name: 'actor', type: 'atlas.Given<Actor>' }, ...parts]);
  return typeAlias('Api', type, 'The types of `dispatch`, `query` and `read`, by name.');
}

/** The system's `registry.ts`. It names no handler, so it changes only when a capability comes or goes. */
function systemRegistry({ capabilities, actor }: System, extension: ImportExtension): string {
  const names = new Names(FIXED_NAMES);
  const named = actor ? reachableShapes([actor.shape], actor.named) : {};
  const values = new ValueTypes(named, nameShapes(named, names), names);
  const imports = capabilities.map(
    ({ name, tasks, tasksModule }): Imports => ({
      name: names.allocate(camelCase(name)),
      api: names.allocate(`${pascalCase(name)}Api`),
      registry: importPath('registry.ts', `generated/${name}/registry.ts`, extension),
      types: importPath('registry.ts', `generated/${name}/types.ts`, extension),
      tasks: tasks[0] && {
        name: names.allocate(`${camelCase(name)}Tasks`),
        module: importPath('registry.ts', tasksModule, extension),
      },
    }),
  );
  const retired = [...new Set(capabilities.flatMap((capability) => capability.retired))].sort();
  const registry = {
    capabilities: imports.map(
      ({ name, tasks }) => new Code(tasks ? `{ ...${name}, taskHandlers: ${tasks.name} }` : name),
    ),
    actor: actor && { shape: actor.shape, named },
    retired: retired.length > 0 ? retired : undefined,
  };
  return renderSystem({
    capabilities: imports,
    declarations: [...values.declareNamedShapes(), values.declareActor(actor), apiType(imports)],
    registry: literal(registry, { used: Infinity }),
  });
}

export function emitSystemCode(system: System, extension: ImportExtension): Files {
  return [
    ['registry.ts', systemRegistry(system, extension)],
    ['.gitattributes', renderAttributes({})],
    ['.gitignore', renderIgnore({})],
  ];
}
