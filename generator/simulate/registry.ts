// Builds the registry from specs/ and not from generated/, which may be out of date.
import { join } from 'node:path';
import { type DecideModule, type Registry, UserError } from '../../runtime/spec-entry.js';
import { loadCapability } from '../emit/validators.js';
import { isFile } from '../files/sources.js';
import type { Capability, System } from '../model/model.js';
import { importUserModule } from '../project/user-code.js';

async function handlersOf(
  root: string,
  { decideModule, commands, reactions, queries, views }: Capability,
): Promise<DecideModule> {
  if (isFile(join(root, decideModule))) return (await importUserModule(root, decideModule)).default ?? {};
  if (commands.length + reactions.length + queries.length + views.length === 0) return {};
  throw new UserError(`there is no ${decideModule}`, 'Run `atlas generate`, which writes one to start from.');
}

/** It has no task functions: they never run, and their modules may need keys and connections to load. */
export async function buildRegistry(root: string, system: System): Promise<Registry> {
  const capabilities = [];
  for (const capability of system.capabilities)
    capabilities.push({ ...loadCapability(capability), handlers: await handlersOf(root, capability) });
  return { capabilities, actor: system.actor };
}
