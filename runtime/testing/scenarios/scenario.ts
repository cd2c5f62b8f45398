// A scenario has the same form here as in its YAML, except that `advance` is in milliseconds.

import { hasSql } from '../../spec/reads.js';
import type { QuerySpec } from '../../spec/registry.js';
import type { Json } from '../../spec/shapes/shape.js';

export type JsonFields = { readonly [key: string]: Json };

/** In `hold`, `release` and `deliver`, this name stands for timers and `every:` ticks. */
export const TIMERS = '$timers';

interface Checked {
  /** In place of the scenario's. Until the step is played, it may be a `$saved`. */
  readonly tenant?: Json;
  readonly expect?: Json;
  readonly save?: string;
}

interface Call extends Checked {
  /** A call without an actor runs as SYSTEM. */
  readonly actor?: Json;
  readonly input?: Json;
}

export interface TaskAnswer {
  /** Each has its `type` or `$type`, the fields of its payload and, from a global task into a tenant, `$tenant`. */
  readonly send?: readonly JsonFields[];
  readonly fail?: boolean;
  readonly retry?: boolean;
}

export type CallStep = ({ readonly dispatch: string } | { readonly query: string }) & Call;
export type TaskStep = { readonly task: string; readonly input?: Json; readonly repeat?: boolean } & TaskAnswer &
  Checked;
export type RecordStep = { readonly record: string | readonly [collection: string, key: Json] } & Checked;
export type Parties = string | readonly string[];
export type DeliveryStep = { readonly hold: Parties } | { readonly release: Parties } | { readonly deliver: string };
export type Step = CallStep | TaskStep | RecordStep | DeliveryStep | { readonly advance: number };

export interface Scenario {
  /** From the project's root. */
  readonly file: string;
  readonly name: string;
  readonly now?: string;
  readonly tenant?: string;
  /** With `false`, the project's invariants are not checked. */
  readonly invariants?: boolean;
  readonly steps: readonly Step[];
}

export function isCallStep(step: Step): step is CallStep {
  return 'dispatch' in step || 'query' in step;
}

export function calledType(step: CallStep): string {
  return 'dispatch' in step ? step.dispatch : step.query;
}

export function partiesOf(parties: Parties): readonly string[] {
  return typeof parties === 'string' ? [parties] : parties;
}

/** The units in which a spec writes a duration, largest first. */
export const UNIT_MS: Readonly<Record<string, number>> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const UNITS = Object.entries(UNIT_MS);

/** Spells a duration as a spec would, such as `1h30m`. */
export function spellDuration(ms: number): string {
  let rest = ms;
  const parts = UNITS.map(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest -= count * size;
    return count > 0 ? `${count}${unit}` : '';
  });
  return parts.join('') || '0s';
}

/** A step in a few words: `dispatch Borrow`. */
export function describeStep(step: Step): string {
  return describeAction(step) + ('tenant' in step && typeof step.tenant === 'string' ? ` for ${step.tenant}` : '');
}

function describeAction(step: Step): string {
  if ('dispatch' in step) return `dispatch ${step.dispatch}`;
  if ('query' in step) return `query ${step.query}`;
  if ('task' in step) return `task ${step.task}`;
  if ('advance' in step) return `advance ${spellDuration(step.advance)}`;
  if ('hold' in step) return `hold ${partiesOf(step.hold).join(', ')}`;
  if ('release' in step) return `release ${partiesOf(step.release).join(', ')}`;
  if ('deliver' in step) return `deliver ${step.deliver}`;
  return `record ${typeof step.record === 'string' ? step.record : step.record[0]}`;
}

/** Splits `page.items.0.id` or `page.items[0].id` into the saved name and the path into its value. */
export function savedPath(text: string): string[] {
  return text.replace(/\[(\d+)\]/g, '.$1').split('.');
}

/** Whether a step asks a query that has SQL, so that the scenario needs a database. */
export function runsSql(
  capabilities: readonly { readonly queries: readonly QuerySpec<unknown>[] }[],
  { steps }: Pick<Scenario, 'steps'>,
): boolean {
  const asked = new Set(steps.flatMap((step) => ('query' in step ? step.query : [])));
  return capabilities.some(({ queries }) => queries.some((query) => asked.has(query.name) && hasSql(query)));
}
