import { LIMITS } from '../limits.js';
import { Conformer, Malformed, type Unstorable } from './conform.js';
import { explain } from './explain.js';
import type { Issue } from './issue.js';
import type { Codec, ScopedShape, Surplus } from './shape.js';

export interface Valid {
  readonly ok: true;
  /** A canonical copy: defaults filled, instants and UUIDs normalised, surplus dropped where that is allowed. */
  readonly value: unknown;
  readonly bytes: number;
  /** Set when PostgreSQL would refuse the value. */
  readonly unstorable: Unstorable | undefined;
}

export type Parsed = Valid | { readonly ok: false; readonly issues: readonly Issue[] };

/** A generated validator accepts quickly; the slower walk that words the issues runs only on what it refuses. */
export function parse(
  scoped: ScopedShape | Codec,
  given: unknown,
  surplus: Surplus,
  maxBytes: number = LIMITS.payloadBytes,
): Parsed {
  const conformer = new Conformer(scoped.named, surplus, maxBytes);
  let value: unknown;
  try {
    value = conformer.walk(scoped.shape, given);
  } catch (error) {
    if (error instanceof Malformed) return { ok: false, issues: [error.issue] };
    throw error;
  }
  if (!('validate' in scoped && scoped.validate(value))) {
    const issues = explain(scoped, value);
    if (issues.length > 0) return { ok: false, issues };
  }
  return { ok: true, value, bytes: conformer.bytes, unstorable: conformer.unstorable };
}
