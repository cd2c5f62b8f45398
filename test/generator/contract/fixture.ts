import { readFileSync } from 'node:fs';
import type { Capability } from '../../../generator/model/model.js';
import type { ScopedShape } from '../../../runtime/spec/shapes/shape.js';
import { systemOf } from '../../support/specs.js';

export const fixture = (name: string) => readFileSync(new URL(`./fixture/${name}`, import.meta.url), 'utf8');

export const SPECS = Object.fromEntries(
  ['rooms.yaml', 'billing.yaml', 'common.shapes.yaml'].map((name) => [`specs/${name}`, fixture(name)]),
);

export const system = systemOf(SPECS);
export const [billing, rooms] = system.capabilities;

/** A capability that holds the shape, as the field `it`, in each place where a direction applies. */
export function capabilityWith({ shape, named }: ScopedShape): Capability {
  const held: ScopedShape = { shape: { kind: 'object', fields: [{ name: 'it', shape }] }, named };
  const [command] = billing.commands;
  return {
    ...billing,
    named,
    actor: undefined,
    collections: [{ ...billing.collections[0], record: held }],
    facts: [{ ...billing.facts[0], payload: held }],
    commands: [
      { ...command, input: held },
      { ...command, name: 'Quote', access: 'user', input: held, output: held },
    ],
  };
}
