// What becomes of a delivered message once it has its verdict: a dead letter if it failed, and a trace entry.
import { Secrets } from '../decide/secrets.js';
import type { Services } from '../services/services.js';
import { type Letter, OWN } from '../stores/own-tables.js';
import type { Message } from '../stores/store.js';
import { deriveId } from '../support/ids.js';
import type { Transaction } from '../transaction/transaction.js';
import { describeRefusal, type Job, trace, type Verdict } from './job.js';

export interface Handled {
  readonly addressee: Pick<Letter, 'kind' | 'capability' | 'view' | 'build'>;
  readonly message: Message;
  readonly verdict: Verdict;
  /** Absent for a projection, and where the message could not be opened. */
  readonly job?: Job | undefined;
  readonly letter?: Letter;
}

/** One handler has at most one letter for one message. */
function letterId({ capability, view, message }: Letter): string {
  return deriveId(message.id, 'dead letter', capability, view ?? '');
}

/** Adds the dead letter of a failed message to the transaction. */
export function settle(services: Services, transaction: Transaction, handled: Handled): Handled {
  const { addressee, message, verdict, job } = handled;
  if (verdict.kind !== 'failed') return handled;
  const { code, reason } = describeRefusal(verdict, job?.secrets ?? new Secrets(), true);
  const letter = { ...addressee, message, code, reason, at: services.clock(), rootId: message.rootId };
  transaction.set(OWN.letters, letterId(letter), letter);
  return { ...handled, letter };
}

export function logLetter({ log }: Services, letter: Letter): void {
  const { capability, message, code, reason, rootId } = letter;
  const details = { id: letterId(letter), capability, type: message.type, code, reason, rootId };
  log({ level: 'error', message: 'a message became a dead letter', details });
}

export function traceHandled(
  services: Services,
  { addressee, message, verdict, job }: Handled,
  startedAt: number,
): void {
  const { kind, capability } = addressee;
  const attempts = job?.attempts ?? Number(kind === 'projection');
  const outcome = verdict.kind === 'failed' ? 'dead-letter' : verdict.kind === 'rejected' ? 'ignored' : verdict.kind;
  trace(services, { kind, capability, message, secrets: job?.secrets, attempts, startedAt }, verdict, outcome);
}

/** To be called once the transaction has committed. */
export function reportHandled(services: Services, handled: Handled, startedAt: number): void {
  if (handled.letter) logLetter(services, handled.letter);
  traceHandled(services, handled, startedAt);
}
