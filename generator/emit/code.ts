import { capabilitySql } from '../../runtime/spec-entry.js';
import type { Capability, System } from '../model/model.js';
import { commentText, docComment, importPath } from '../print/encode.js';
import { Code, literal } from '../print/literal.js';
import type { Files } from '../print/marker.js';
import { template } from '../print/template.js';
import { type Plan, planOf } from './slots.js';
import { emitSystemRegistry } from './system.js';
import { emitTypes } from './types/emit.js';
import { emitValidators } from './validators/emit.js';

const renderRegistry = template<{ decideModule: string | false; hasCodecs: boolean; doc: string; capability: string }>(
  new URL('./templates/capability-registry.hbs', import.meta.url),
);
const renderSchema = template<{ name: string; statements: string }>(new URL('./templates/schema.hbs', import.meta.url));
const renderAttributes = template<object>(new URL('./templates/gitattributes.hbs', import.meta.url));

function emitRegistry({ capability, spec, slots }: Plan, hasHandlers: boolean): string {
  return renderRegistry({
    decideModule: hasHandlers && importPath(`${capability.name}/registry.ts`, capability.decideModule),
    hasCodecs: slots.length > 0,
    doc: docComment(capability.intent),
    capability: literal({ ...spec, handlers: hasHandlers ? new Code('handlers') : {} }, { used: Infinity }),
  });
}

export function emitCapabilityCode(capability: Capability): Files {
  const { name } = capability;
  const plan = planOf(capability);
  const types = emitTypes(plan);
  return [
    [`${name}/types.ts`, types.text],
    [`${name}/registry.ts`, emitRegistry(plan, types.hasHandlers)],
    ...emitValidators(plan),
    [`${name}/schema.sql`, renderSchema({ name: commentText(name), statements: capabilitySql(capability).trimEnd() })],
  ];
}

export function emitSystemCode(system: System): Files {
  return [
    ['registry.ts', emitSystemRegistry(system)],
    ['.gitattributes', renderAttributes({})],
  ];
}
