import { groupBy, type Json, type ScopedShape } from '../../runtime/spec-entry.js';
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

type ParentOf<Key> = Key extends `${infer Parent}.${string}` ? Parent : never;
type NameOf<Key> = Key extends `${string}.${infer Name}` ? Name : never;

export interface DiffRule {
  readonly id: string;
  readonly severity: Severity;
  /** One line for the table in the docs. */
  readonly purpose: string;
  /** The keys whose changes it answers for, by the key that they stand under. Some rule must list each key. */
  readonly judges?: { readonly [Key in ContractKeyName as ParentOf<Key>]?: readonly NameOf<Key>[] };
  /** Its findings count only for subjects on which no other rule has reported. */
  readonly fallback?: true;
  find(release: Release): readonly Observation[];
}

/** The name by which a change is accepted. */
export function idOf({ rule, subject }: Change): string {
  return `${rule}:${subject}`;
}

/**
 * Lists the breaking changes that are made on purpose. A line counts only until it is part of the baseline, so the
 * file can stay as a log, and an old line never covers a later break in the same place.
 */
export const ACCEPTANCE_FILE = 'accepted-breaks.txt';

function entriesOf(text: string): Map<string, string[]> {
  const lines = text.split(/[\r\n]/).map((line) => line.trim());
  return groupBy(
    lines.filter((line) => line !== '' && !line.startsWith('#')),
    // A subject holds a `#` only inside the quotes of a field's name.
    (line) => line.replace(/"(?:[^"\\]|\\.)*"|(#.*)/g, (match, comment) => (comment ? '' : match)).trimEnd(),
  );
}

/** The entries that the working file has gained over the baseline's. */
export function newAcceptances(baseline: string, working: string): string[] {
  const spent = entriesOf(baseline);
  return [...entriesOf(working)].filter(([id, lines]) => lines.length > (spent.get(id)?.length ?? 0)).map(([id]) => id);
}

export interface Verdict {
  readonly changes: readonly Change[];
  /** Acceptances that name no breaking change. */
  readonly unused: readonly string[];
}

export function accept(changes: readonly Change[], ids: readonly string[]): Verdict {
  const wanted = new Set(ids);
  const breaks = new Set(changes.filter(isOpenBreak).map(idOf));
  return {
    changes: changes.map((it) => (isOpenBreak(it) && wanted.has(idOf(it)) ? { ...it, accepted: true } : it)),
    unused: [...wanted].filter((id) => !breaks.has(id)),
  };
}

export function isOpenBreak({ severity, accepted }: Change): boolean {
  return severity === 'breaking' && !accepted;
}
