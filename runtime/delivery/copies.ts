// Global capabilities run in the base alone. What another partition has for them is copied to the base's outbox, in the
// commit that moves its cursor there, and so exactly once and in order. A command for a tenant goes the other way.
import type { Message } from '../stores/store.js';

/** The type of a fact's copy, which only one view's table or one capability follows. No declared name holds a space. */
export function copyType(follower: string, fact: string): string {
  return `${follower} ${fact}`;
}

export function isCopy({ type }: Message): boolean {
  return type.includes(' ');
}

/** A copy of a fact as that fact; any other message as it is. */
export function original<M extends Message>(message: M): M {
  return isCopy(message)
    ? { ...message, type: message.type.slice(message.type.lastIndexOf(' ') + 1), recipient: null }
    : message;
}
