import type { DeadLetter } from '../api/runtime.js';
import type { Failure } from '../decide/failure.js';
import { Secrets } from '../decide/secrets.js';
import type { Services } from '../services/services.js';
import { OWN } from '../stores/own-tables.js';
import type { Message } from '../stores/store.js';
import { deriveId } from '../support/ids.js';
import type { Transaction } from '../transaction/transaction.js';
import { describeRefusal } from './job.js';

export interface Letter {
  readonly kind: DeadLetter['kind'];
  readonly capability: string;
  /** Its own copy, which outlives the log's. */
  readonly message: Message;
  readonly code: string;
  readonly reason: string;
  readonly at: number;
  readonly rootId: string;
  /** A projection's: the view, and the build in which it failed. */
  readonly view?: string;
  readonly build?: string;
}

export type Addressee = Pick<Letter, 'kind' | 'capability' | 'view' | 'build'>;

/** One handler has at most one letter for one message. */
function letterId({ capability, view, message }: Letter): string {
  return deriveId(message.id, 'dead letter', capability, view ?? '');
}

export function writeLetter(
  services: Services,
  transaction: Transaction,
  addressee: Addressee,
  message: Message,
  failure: Failure,
  secrets = new Secrets(),
): Letter {
  const { code, reason } = describeRefusal({ kind: 'failed', failure }, secrets, true);
  const letter = { ...addressee, message, code, reason, at: services.clock(), rootId: message.rootId };
  transaction.set(OWN.letters, letterId(letter), letter);
  return letter;
}

/** Once the letter has committed. */
export function logLetter(services: Services, letter: Letter): void {
  const { capability, message, code, reason, rootId } = letter;
  const details = { id: letterId(letter), capability, type: message.type, code, reason, rootId };
  services.log({ level: 'error', message: 'a message became a dead letter', details });
}
