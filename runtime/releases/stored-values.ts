// Every value of a subject that code may still have to read.
import type { Context } from '../context.js';
import type { Cursor } from '../delivery/follower.js';
import type { PendingTask } from '../delivery/task-records.js';
import { OWN } from '../stores/own-tables.js';
import type { Message } from '../stores/store.js';
import { RECORD_KEY } from '../stores/table.js';
import { nextMessages, ordered, scan } from '../transaction/scan.js';
import { splitSubject, subjectOf } from './contract.js';

const MESSAGES_AT_ONCE = 2000;

export interface StoredValue {
  readonly subject: string;
  readonly shapeVersion: number;
  readonly value: unknown;
}

function fromMessage(message: Message): StoredValue {
  return { subject: subjectOf(message), shapeVersion: message.shapeVersion, value: message.payload };
}

async function* logged(context: Context, topics: readonly string[], after: number): AsyncGenerator<StoredValue[]> {
  const head = await context.head();
  for (let position = after; position < head; ) {
    const { messages, end } = await nextMessages(context.store, topics, position, head, MESSAGES_AT_ONCE);
    yield messages.map(fromMessage);
    position = end;
  }
}

/** A run at a time. With any command among the subjects, it gives the pending commands of every type. */
export async function* storedValues(
  context: Context,
  subjects: readonly string[],
  cursors: ReadonlyMap<string, Cursor>,
): AsyncGenerator<readonly StoredValue[]> {
  const { store } = context;
  const names = (wanted: string): string[] =>
    subjects.map(splitSubject).flatMap(({ kind, name }) => (kind === wanted ? [name] : []));
  for (const name of names('collection')) {
    const table = { kind: 'records', name, shapeVersion: 1, columns: [], indexes: [], keyField: RECORD_KEY } as const;
    for await (const rows of scan(store, ordered(table)))
      yield rows.map((row) => ({ ...row, subject: `collection:${name}` }));
  }
  if (names('fact').length > 0) yield* logged(context, names('fact'), 0);
  if (names('command').length === 0) return;
  // In the order in which a command travels, so that one on its way is not missed.
  for await (const rows of scan(store, ordered(OWN.timers)))
    yield rows.map(({ value }) => fromMessage(value as Message));
  for (const [key, { position }] of cursors) if (key.startsWith('@')) yield* logged(context, [key], position);
  for await (const rows of scan(store, ordered(OWN.tasks)))
    yield rows.map(({ value }) => fromMessage((value as PendingTask).message));
}
