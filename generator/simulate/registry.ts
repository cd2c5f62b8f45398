// A registry straight from specs/, so that a simulation is never behind them.
import { join } from 'node:path';
import { type Codec, formats, isObject, type Registry, type Shape, UserError } from '../../runtime/spec-entry.js';
import { ValidatorSchemas } from '../emit/validators/schemas.js';
import { standaloneValidators } from '../emit/validators/standalone.js';
import { isFile } from '../files/sources.js';
import type { Capability, System } from '../model/model.js';
import { importUserModule } from '../project/user-code.js';

/** A copy in which each shape has the validator that `generate` would write for it. */
function withValidators(capability: Capability): object {
  const { named } = capability;
  const schemas = new ValidatorSchemas(named);
  const codecs = new Map<Partial<Codec>, string>();
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    if (!isObject(value) || value === named) return value;
    if (value.named !== named)
      return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, visit(part)]));
    const codec = { shape: value.shape as Shape, named };
    codecs.set(codec, schemas.validatorOf(codec.shape));
    return codec;
  };
  const copy = Object.fromEntries(Object.entries(capability).map(([key, part]) => [key, visit(part)]));
  const validators = new Function(
    'formats',
    `${standaloneValidators(schemas.all())}\nreturn [${[...codecs.values()]}];`,
  )(formats);
  for (const [at, codec] of [...codecs.keys()].entries()) Object.assign(codec, { validate: validators[at] });
  return copy;
}

async function handlersOf(
  root: string,
  { decideModule, commands, reactions, queries, views }: Capability,
): Promise<unknown> {
  if (isFile(join(root, decideModule))) return (await importUserModule(root, decideModule)).default ?? {};
  if (commands.length + reactions.length + queries.length + views.length === 0) return {};
  throw new UserError(`there is no ${decideModule}`, 'Run `atlas generate`, which writes one to start from.');
}

/** It has no task functions: they never run, and their modules may need keys and connections to load. */
export async function buildRegistry(root: string, system: System): Promise<Registry> {
  const capabilities = [];
  for (const capability of system.capabilities)
    capabilities.push({ ...withValidators(capability), handlers: await handlersOf(root, capability) });
  return { capabilities, actor: system.actor } as unknown as Registry;
}
