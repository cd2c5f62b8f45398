import type { TraceEntry } from '../../api/runtime.js';
import type { Decision } from '../../decide/decide.js';

/** A fault of the system under test, whatever a scenario expects. It is thrown. */
export class Finding {
  constructor(
    /** It contains no ids or values, so two stories fail in the same way when their headlines are equal. */
    readonly headline: string,
    readonly detail: string = '',
    /** What the user's code threw. */
    readonly thrown?: unknown,
  ) {}
}

const CRASHES = new Map([
  ['decide-failed', 'threw, or gave no decision'],
  ['effects-invalid', 'has invalid effects'],
  ['internal-error', 'ended in an internal error'],
  ['record-unreadable', 'met a record that it cannot read'],
]);

/** A handler's name in reports, such as `Borrow` or `loans on CopyReturned`. */
export function handlerLabel({ kind, capability, type }: Pick<TraceEntry, 'kind' | 'capability' | 'type'>): string {
  if (kind === 'projection') return `a view of ${capability} on ${type}`;
  return kind === 'reaction' ? `${capability} on ${type}` : type;
}

export function neverSettles(detail: string): Finding {
  return new Finding('the system never settles', detail);
}

/** What is wrong with how a message ended, if anything. A caller who is properly refused is no fault. */
export function findingIn(entry: TraceEntry, thrown: unknown, decision?: Decision): Finding | undefined {
  const { kind, outcome, code, reason } = entry;
  const isDead = outcome === 'dead-letter';
  const crash = CRASHES.get(code ?? '');
  if (!isDead && !(crash && outcome === 'failed' && kind !== 'task')) return undefined;
  const label = handlerLabel(entry);
  if (code === 'depth-exceeded') return neverSettles(`${label} became a dead letter: ${reason}`);
  if (isDead && decision?.accepted === false && decision.code === code) {
    return new Finding(
      `${label} was sent, rejected with ${code}, and left a dead letter`,
      `Its sender may have acted as if it would succeed. In the sender's spec, say what a rejection means: \`onRejected: { ${label}: ignore }\`, or in place of \`ignore\` an internal command that makes up for it.`,
    );
  }
  const headline = isDead ? `${label} ${crash ? `${crash}, and ` : ''}left a dead letter` : `${label} ${crash}`;
  return new Finding(headline, reason ?? '', thrown);
}
