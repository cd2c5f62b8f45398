// The rejections that a spec declares on its reads: `or`, `absent` and `owner`.
import type { Params } from '../spec/outcome.js';
import { guardsOf, readsMany } from '../spec/reads.js';
import type { Actor, Guards, Read } from '../spec/registry.js';
import { type Fields, own } from '../support/objects.js';
import { isSystem } from './admit.js';
import type { Scope } from './keys.js';

export interface Rejection {
  readonly accepted: false;
  readonly code: string;
  readonly params: Params;
}

function codeFor({ or, absent, owner }: Guards, record: unknown, actor: Actor | null): string | undefined {
  if (record === null) return or;
  if (!owner) return absent;
  if (!actor) return owner.or;
  const passes =
    own(record as Fields, owner.field) === actor.id ||
    isSystem(actor) ||
    owner.unless.some((role) => actor.roles.includes(role));
  return passes ? undefined : owner.or;
}

/** What the guards of a read that has been loaded come to. Undefined if they pass. */
export function guard(read: Read, { state, actor }: Scope): Rejection | undefined {
  const guards = guardsOf(read);
  if (guards.or === undefined && guards.absent === undefined) return undefined;
  const value = own(state, read.name) ?? null;
  if (!readsMany(read)) {
    const code = codeFor(guards, value, actor);
    return code === undefined ? undefined : { accepted: false, code, params: {} };
  }
  // Each key meets all guards before the next does, or the key in the answer would tell another's record from none.
  for (const [key, record] of Object.entries(value as Fields)) {
    const code = codeFor(guards, record, actor);
    if (code !== undefined) return { accepted: false, code, params: { key } };
  }
  return undefined;
}

/** The state as the handler gets it: a read that must find nothing is left out. */
export function withoutAbsent(reads: readonly Read[], state: Fields): Fields {
  const isAbsent = (read: Read): boolean => guardsOf(read).absent !== undefined;
  if (!reads.some(isAbsent)) return state;
  return Object.fromEntries(reads.filter((read) => !isAbsent(read)).map(({ name }) => [name, own(state, name)]));
}
