import { cached } from '../../runtime/spec-entry.js';
import type { Specs } from '../compile.js';
import { emitSpecSchema } from '../editor/spec-schema.js';
import type { Capability } from '../model/model.js';
import type { ImportExtension } from '../print/encode.js';
import type { Files } from '../print/marker.js';
import { emitClient } from './client.js';
import { emitCapabilityCode, emitSystemCode } from './code.js';
import { emitContract } from './contract.js';
import { emitExampleTests } from './examples.js';
import { renderMap } from './map/emit.js';
import { emitOpenApi } from './openapi.js';
import { emitScenarioTests } from './scenarios.js';

// In watch mode an unchanged capability is the same object as before, so its files need not be printed again.
const emitted = { '.js': new WeakMap<Capability, Files>(), '': new WeakMap<Capability, Files>() };

function emitCapability(capability: Capability, extension: ImportExtension): Files {
  return cached(emitted[extension], capability, () => [
    ...emitContract(capability),
    ...emitCapabilityCode(capability, extension),
    ...emitExampleTests(capability, extension),
  ]);
}

/** The whole of `generated/`, from path to text. */
export function emit({ system, scenarios }: Specs, extension: ImportExtension = '.js'): Map<string, string> {
  return new Map([
    ...system.capabilities.flatMap((capability) => emitCapability(capability, extension)),
    ...emitSystemCode(system, extension),
    ...emitClient(system),
    ...emitOpenApi(system),
    ['map.md', renderMap(system)],
    ...emitSpecSchema(),
    ...scenarios.flatMap((suite) => emitScenarioTests(suite, extension)),
  ]);
}
