// The runtime's own tables, and the values that they hold. Both are part of the storage format: see migrations.ts.
// Their names hold a `$`, which no collection's can.
import type { IndexSpec } from '../spec/registry.js';
import type { Message } from './store.js';
import { type Column, type ColumnType, RECORD_KEY, type RecordTable } from './table.js';

export interface Cursor {
  /** The last position in the log that its consumer or view has handled. */
  readonly position: number;
  /** A consumer's: by fact, the head of the log when its reaction was deployed. */
  readonly since?: Readonly<Record<string, number>>;
  /** A view's: how often it was emptied, and the position from which it is whole. */
  readonly build?: number;
  readonly wholeAt?: number;
}

/** The first accepted answer to a command with an `id`. */
export interface Receipt {
  readonly digests: readonly string[];
  readonly id: string;
  /** JSON, as text: an answer may hold what jsonb cannot. */
  readonly result?: string | undefined;
  readonly expiresAt: number;
}

export interface Tick {
  /** When it was last sent, or first deployed. */
  readonly last: number;
}

/** A task that has not ended. */
export interface PendingTask {
  readonly message: Message;
  /** Counted when an attempt is claimed, so that one which kills its process is used up too. */
  readonly attempts: number;
  /** When the next attempt may start: after a backoff, or once the lease of a running one has lapsed. */
  readonly dueAt: number;
  /** A random mark. If the answer to a claim is lost, the process looks here to see whether the claim is its own. */
  readonly claim?: string;
}

export interface Letter {
  readonly kind: 'sent' | 'reaction' | 'projection' | 'task';
  readonly capability: string;
  /** A copy, since a command may be pruned from the log before its letter is retried. */
  readonly message: Message;
  readonly code: string;
  readonly reason: string;
  readonly at: number;
  readonly rootId: string;
  /** A projection's: the view, and the build in which it failed. */
  readonly view?: string;
  readonly build?: string;
}

/** What a release handles and writes, for the processes of other releases to read. */
export interface Contract {
  /** By capability: the facts that it reacts to. */
  readonly reactions: Readonly<Record<string, readonly string[]>>;
  /** By subject, such as `fact:CopyLent`: the hash of the shape in which this release writes it. */
  readonly shapes: Readonly<Record<string, string>>;
}

export interface KnownShape {
  readonly version: number;
  readonly hash: string;
  /** A `ScopedShape` as JSON. */
  readonly shape: string;
}

export interface Heartbeat {
  readonly contract: string;
  /** By the store's clock. */
  readonly seenAt: number;
}

function table<Value>(name: string, indexed: Partial<Record<keyof Value, ColumnType>> = {}): RecordTable<Value> {
  const columns = Object.entries(indexed as Record<string, ColumnType>).map(
    ([field, type]): Column => ({ field, type, nullable: false, optional: false }),
  );
  const indexes = columns.map(({ field }): IndexSpec => [{ field }]);
  return { kind: 'records', name: `atlas$${name}`, shapeVersion: 1, columns, indexes, keyField: RECORD_KEY };
}

export const OWN = {
  /** By a capability's topic, or by a view's table. */
  cursors: table<Cursor>('cursors'),
  /** By a digest of the actor and the caller's id. */
  receipts: table<Receipt>('receipts', { expiresAt: 'int' }),
  /** By the message's id. */
  timers: table<Message>('timers', { at: 'int', rootId: 'text' }),
  /** By the command that has `every:`. */
  ticks: table<Tick>('ticks'),
  /** By the message's id, which is also the `id` of every attempt. */
  tasks: table<PendingTask>('tasks', { dueAt: 'int' }),
  letters: table<Letter>('dead_letters', { at: 'int', rootId: 'text', code: 'text', view: 'text' }),
  /** By the release's hash. */
  contracts: table<Contract>('contracts'),
  /** By collection, fact or command: the shapes in which values of it may be stored. */
  shapes: table<readonly KnownShape[]>('shapes'),
  /** By purpose: a random key, made once for the database. */
  keys: table<string>('keys'),
  /** By a random id for each process. */
  processes: table<Heartbeat>('processes'),
} as const;
