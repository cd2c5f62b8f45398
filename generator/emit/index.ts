import type { Specs } from '../compile.js';
import { emitSpecSchema } from '../editor/spec-schema.js';
import type { Capability } from '../model/model.js';
import type { Files } from '../print/marker.js';
import { emitClient } from './client.js';
import { emitCapabilityCode, emitSystemCode } from './code.js';
import { emitContract } from './contract.js';
import { emitExampleTests } from './examples.js';
import { emitMap } from './map/emit.js';
import { emitOpenApi } from './openapi.js';
import { emitScenarioTests } from './scenarios.js';

// In watch mode an unchanged capability keeps its identity, and so its output.
const emitted = new WeakMap<Capability, Files>();

function emitCapability(capability: Capability): Files {
  let files = emitted.get(capability);
  if (!files) {
    files = [...emitContract(capability), ...emitCapabilityCode(capability), ...emitExampleTests(capability)];
    emitted.set(capability, files);
  }
  return files;
}

/** The whole of `generated/`, from path to text. */
export function emit({ system, scenarios }: Specs): Map<string, string> {
  return new Map([
    ...system.capabilities.flatMap(emitCapability),
    ...emitSystemCode(system),
    ...emitClient(system),
    ...emitOpenApi(system),
    ...emitMap(system),
    ...emitSpecSchema(),
    ...emitScenarioTests(scenarios),
  ]);
}
