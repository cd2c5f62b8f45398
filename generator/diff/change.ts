import type { Json, ScopedShape } from '../../runtime/spec-entry.js';
import type { Contract } from '../contract/contract.js';
import type { Table } from '../model/language/contract-parts.js';
import type { Release } from './release.js';

export const SEVERITIES = ['breaking', 'warning', 'safe'] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Observation {
  /** What changed, such as `Borrow`, `Borrow.access` or `loans.record.dueAt`. */
  readonly subject: string;
  /** What happened, who is affected and what to do. */
  readonly message: string;
}

export interface Change extends Observation {
  readonly rule: string;
  readonly severity: Severity;
  /** Set on a breaking change that was accepted on purpose. */
  readonly accepted?: true;
}

/** The keys inside a value, each with the key that it stands under. Shapes and free-form values are judged whole. */
type KeysIn<Parent extends string, T> = [Json] extends [T]
  ? never
  : T extends ScopedShape | string | number | boolean | undefined
    ? never
    : T extends Table<infer Entry> | readonly (infer Entry)[]
      ? KeysIn<Parent, Entry>
      : { [Name in keyof T & string]: `${Parent}.${Name}` | KeysIn<Name, T[Name]> }[keyof T & string];

/** Every key that a contract can hold, such as `contract.owns`, `commands.access` or `reads.from`. */
export type ContractKeyName = KeysIn<'contract', Contract>;

export interface DiffRule {
  readonly id: string;
  readonly severity: Severity;
  /** One line for the table in the docs. */
  readonly purpose: string;
  /** The keys whose changes it answers for. Each key of a contract must be listed by a rule. */
  readonly judges?: readonly ContractKeyName[];
  /** Its findings count only for subjects on which no other rule has reported. */
  readonly fallback?: true;
  find(release: Release): readonly Observation[];
}

/** The name by which a change is accepted. */
export function idOf({ rule, subject }: Change): string {
  return `${rule}:${subject}`;
}
