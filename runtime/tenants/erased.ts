// A call to an erased tenant is decided in an empty one, so that its answer tells nothing, unless it would store something.
import { isSystem } from '../decide/admit.js';
import type { Effects } from '../decide/effects.js';
import { Failure } from '../decide/failure.js';
import type { Actor } from '../spec/registry.js';

/** No tenant can have this name, so nothing is stored under it. */
export const NOWHERE = '(erased)';

const WAS_ERASED = 'the tenant was erased, and its name cannot be used again';

/** The call has to be made again, in `NOWHERE`. */
export const CLOSED: Failure = new Failure('forbidden', WAS_ERASED);

/** The result of a decision that stores nothing. Throws `forbidden` for any other. */
export function answerInErased(
  actor: Actor | null,
  { effects, result }: { readonly effects: Effects; readonly result: unknown },
): unknown {
  if (effects.records.length === 0 && effects.messages.length === 0) return result;
  throw actor && isSystem(actor) ? CLOSED : new Failure('forbidden', "nothing can be stored under this tenant's name");
}

/** Adds the true cause of a `forbidden`, in the part that traces and the command line show, and no caller gets. */
export function withErasure(failure: Failure): Failure {
  const { code, cause, params } = failure;
  return code === 'forbidden' && failure !== CLOSED ? new Failure(code, cause, params, WAS_ERASED) : failure;
}

export function tellsOfErasure(reason: string): boolean {
  return reason.endsWith(WAS_ERASED);
}
