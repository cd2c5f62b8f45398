import { type Lineage, lineageOf, upgradeOnce } from '../../decide/upgrade.js';
import type { Capability } from '../../spec/registry.js';
import type { Codec } from '../../spec/shapes/shape.js';
import { unmetValue } from '../expect/expectation.js';
import { givenValue, type Report, reportOf, type UpgradeExample } from './example.js';

/** Everything that the capability stores and has upgrades for. */
export function upgraded(capability: Capability): Lineage[] {
  const { collections, facts, commands, tasks } = capability;
  return [
    ...collections.map((spec) => lineageOf(capability, spec, spec.record)),
    ...facts.map((spec) => lineageOf(capability, spec, spec.payload)),
    ...[...commands, ...tasks].map((spec) => lineageOf(capability, spec, spec.input)),
  ].filter(({ shapes }) => shapes.length > 1);
}

export function runUpgrade(lineage: Lineage, version: number, example: UpgradeExample): Report {
  return reportOf(() => {
    const value = givenValue('value', lineage.shapes[version - 1] as Codec, example.value);
    return unmetValue('value', example.expect, upgradeOnce(lineage, version, value), 'the upgraded value');
  });
}
