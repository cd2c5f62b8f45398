// The runtime's own records. Their names hold a `$`, which no collection's can.
import type { IndexSpec } from '../registry.js';
import { type Column, type ColumnType, RECORD_KEY, type RecordTable } from './table.js';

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
