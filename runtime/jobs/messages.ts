import type { TraceEntry } from '../api/runtime.js';
import { firstName } from '../decide/catalog.js';
import { effectsInvalid, type MessageEffect } from '../decide/effects.js';
import type { Handler } from '../decide/handler.js';
import type { Services } from '../services/services.js';
import { OWN } from '../stores/own-tables.js';
import type { Message } from '../stores/store.js';
import type { Transaction } from '../transaction/transaction.js';
import type { Cause } from './job.js';

/** Gives each effect an id, an address and its place in the chain of causes. Throws `effects-invalid`. */
export function toMessages(
  services: Services,
  handler: Handler,
  cause: Cause,
  effects: readonly MessageEffect[],
  now: number,
): Message[] {
  const { catalog } = services;
  return effects.map(({ kind, type: name, payload, bytes, at }): Message => {
    const type = kind === 'fact' ? catalog.storedFact(name) : name;
    const recipient = kind === 'fact' ? undefined : catalog.recipients.get(type);
    const lineage = recipient?.lineage ?? catalog.facts.get(type);
    if (!lineage || (kind !== 'fact' && !recipient))
      throw effectsInvalid(handler, `sends ${type}, which nothing in the registry handles`);
    if (kind === 'timer' && recipient?.handler.access !== 'internal') {
      throw effectsInvalid(handler, `schedules ${type}; give that command \`access: internal\``);
    }
    const due = at === undefined ? now : Date.parse(at);
    return {
      id: services.mintId(),
      type,
      recipient: recipient ? firstName(recipient.handler.capability) : null,
      shapeVersion: lineage.shapes.length,
      payload,
      bytes,
      at: due,
      scheduled: kind === 'timer',
      // A timer for the future starts a new chain: one that schedules itself again is no runaway loop.
      depth: due > now ? 0 : cause.depth + 1,
      sender: handler.capability.name,
      causeId: cause.id,
      causeType: cause.type,
      rootId: cause.rootId,
    };
  });
}

/** A timer waits as a record, and anything else goes to the outbox. */
export function post(transaction: Transaction, messages: readonly Message[]): TraceEntry['produced'] {
  return messages.map((message) => {
    if (message.scheduled) transaction.insert(OWN.timers, message.id, message);
    else transaction.messages.push(message);
    return {
      id: message.id,
      type: message.type,
      kind: message.scheduled ? 'timer' : message.recipient ? 'command' : 'fact',
    };
  });
}

export function enqueueTask(transaction: Transaction, message: Message, now: number): void {
  transaction.insert(OWN.tasks, message.id, { message, attempts: 0, dueAt: now });
}
