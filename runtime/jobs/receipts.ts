import { Failure } from '../decide/failure.js';
import type { Actor } from '../spec/registry.js';
import type { Receipt } from '../stores/own-tables.js';
import { type Fields, own } from '../support/objects.js';
import { sha256 } from '../support/text.js';
import type { ReceiptClaim, Verdict } from './job.js';

/** `value` as JSON with sorted keys, leaving out the fields that `given` lacks. */
function spell(value: unknown, given: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const parts = Object.keys(value)
    .filter((name) => own(given as Fields, name) !== undefined)
    .sort()
    .map((name) => `${JSON.stringify(name)}:${spell((value as Fields)[name], (given as Fields)[name])}`);
  return Array.isArray(value) ? `[${parts}]` : `{${parts}}`;
}

/** `input` is `given` in canonical form. Roles are left out of the key, since they may change between retries. */
export function claimReceipt(
  id: string,
  actor: Actor | null,
  type: string,
  input: unknown,
  given: unknown,
): ReceiptClaim {
  const identity = actor && { ...actor, roles: undefined };
  const salt = JSON.stringify(id) + spell(identity, identity);
  // With and without defaults, so that a retry still matches after a release that adds or changes one.
  const spellings = new Set([spell(input, input), spell(input, given)]);
  return {
    key: sha256(salt).slice(0, 32),
    digests: [...spellings].map((text) => sha256(salt + type + text).slice(0, 32)),
  };
}

export function replay(claim: ReceiptClaim, { digests, id, result }: Receipt): Verdict {
  if (!claim.digests.some((digest) => digests.includes(digest))) {
    throw new Failure('idempotency-mismatch', 'this id was used for a different command or input');
  }
  return { kind: 'replayed', id, result: result === undefined ? undefined : JSON.parse(result) };
}
