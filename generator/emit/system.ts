import { reachableShapes } from '../../runtime/spec-entry.js';
import type { System } from '../model/model.js';
import { importPath, stringLiteral } from '../print/encode.js';
import { Code, literal } from '../print/literal.js';
import { camelCase, Names, pascalCase } from '../print/names.js';
import { template } from '../print/template.js';
import { blockType, typeAlias } from '../print/type-layout.js';
import { nameShapes } from './slots.js';
import { ValueTypes } from './types/values.js';

interface Imports {
  readonly name: string;
  readonly api: string;
  readonly registry: string;
  readonly types: string;
  readonly tasks: { readonly name: string; readonly module: string } | undefined;
}

const FIXED_NAMES = ['atlas', 'registry', 'Api', 'Actor', 'Invariants'];

const render = template<{ capabilities: readonly Imports[]; declarations: readonly string[]; registry: string }>(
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
export function emitSystemRegistry({ capabilities, actor }: System): string {
  const names = new Names(FIXED_NAMES);
  const named = actor ? reachableShapes([actor.shape], actor.named) : {};
  const values = new ValueTypes(named, nameShapes(named, names), names);
  const imports = capabilities.map(
    ({ name, tasks, tasksModule }): Imports => ({
      name: names.allocate(camelCase(name)),
      api: names.allocate(`${pascalCase(name)}Api`),
      registry: importPath('registry.ts', `generated/${name}/registry.ts`),
      types: importPath('registry.ts', `generated/${name}/types.ts`),
      tasks: tasks[0] && {
        name: names.allocate(`${camelCase(name)}Tasks`),
        module: importPath('registry.ts', tasksModule),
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
  return render({
    capabilities: imports,
    declarations: [...values.declareNamedShapes(), values.declareActor(actor), apiType(imports)],
    registry: literal(registry, { used: Infinity }),
  });
}
