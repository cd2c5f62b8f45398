import { reachableShapes } from '../../../runtime/spec-entry.js';
import { inlineLiteral } from '../../print/literal.js';
import type { Files } from '../../print/marker.js';
import { template } from '../../print/template.js';
import type { Plan } from '../slots.js';
import { ValidatorSchemas } from './schemas.js';
import { standaloneValidators } from './standalone.js';

interface ValidatorsModule {
  readonly typed: boolean;
  readonly functions: string;
  readonly named: string;
  readonly codecs: readonly { readonly name: string; readonly shape: string; readonly validate: string }[];
}

const render = template<ValidatorsModule>(new URL('../templates/validators.hbs', import.meta.url));

/** The same module twice: `tsc` copies no `.js` file to its `outDir`, but it does emit one from the `.ts` twin. */
export function emitValidators({ capability, slots }: Plan): Files {
  const schemas = new ValidatorSchemas(capability.named);
  const codecs = slots.map(({ name, shape }) => ({
    name,
    shape: inlineLiteral(shape),
    validate: schemas.validatorOf(shape),
  }));
  const shapes = slots.map(({ shape }) => shape);
  const named = inlineLiteral(reachableShapes(shapes, capability.named));
  const module = { functions: standaloneValidators(schemas.all()), named, codecs };
  return [
    [`${capability.name}/validators.js`, render({ ...module, typed: false })],
    [`${capability.name}/validators.ts`, render({ ...module, typed: true })],
  ];
}
