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

export interface DiffRule {
  readonly id: string;
  readonly severity: Severity;
  /** One line for the table in the docs. */
  readonly purpose: string;
  /** It lists every edit of a shape, and is heard only where no other rule speaks of the same subject. */
  readonly fallback?: true;
  find(release: Release): readonly Observation[];
}

/** The name by which a change is accepted. */
export function idOf({ rule, subject }: Change): string {
  return `${rule}:${subject}`;
}
