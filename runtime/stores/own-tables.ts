// The runtime's own records. Their names hold a `$`, which no collection's can.

import type { IndexSpec } from '../spec/registry.js';
import type { Message } from './store.js';
import { type Column, type ColumnType, RECORD_KEY, type RecordTable } from './table.js';

export interface Cursor {
  readonly position: number;
  /** A consumer's: by fact, the head of the log when its reaction was deployed. */
  readonly since?: Readonly<Record<string, number>>;
  /** A view's: how often it was emptied, and the position from which it is whole. */
  readonly build?: number;
  readonly wholeAt?: number;
}

/** A task that has not ended. It is kept under its message's id, which is also the `id` of every attempt. */
export interface PendingTask {
  readonly message: Message;
  /** Counted when an attempt is claimed, so that one which kills its process is used up too. */
  readonly attempts: number;
  /** When the next attempt may start: after a backoff, or once the lease of a running one has lapsed. */
  readonly dueAt: number;
  /** Lets a process whose claim got no answer see whether the claim is its own. */
  readonly claim?: string;
}

function table(name: string, indexed: Readonly<Record<string, ColumnType>> = {}): RecordTable {
  const columns = Object.entries(indexed).map(
    ([field, type]): Column => ({ field, type, nullable: false, optional: false }),
  );
  const indexes = columns.map(({ field }): IndexSpec => [{ field }]);
  return { kind: 'records', name: `atlas$${name}`, shapeVersion: 1, columns, indexes, keyField: RECORD_KEY };
}

export const OWN = {
  /** By capability, or by a view's table: how far it has come in the log. */
  cursors: table('cursors'),
  /** By a digest of the actor and the caller's id: the first accepted answer. */
  receipts: table('receipts', { expiresAt: 'int' }),
  timers: table('timers', { at: 'int', rootId: 'text' }),
  /** By command: the last tick of its `every:`. */
  ticks: table('ticks'),
  tasks: table('tasks', { dueAt: 'int' }),
  letters: table('dead_letters', { at: 'int', rootId: 'text', code: 'text', view: 'text' }),
  /** By hash: what a release handles. */
  contracts: table('contracts'),
  /** By collection, fact or command: the shapes in which values of it may be stored. */
  shapes: table('shapes'),
  /** By purpose: a random key, made once for the database. */
  keys: table('keys'),
  /** By process: its contract and last heartbeat. */
  processes: table('processes'),
} as const;
