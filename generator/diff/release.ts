// Pairs the members of the old release with those of the new one. Names are unique in the whole system, so a member
// that moves to another capability is still paired, and does not count as removed.
import type { ScopedShape } from '../../runtime/spec-entry.js';
import type { Contract, EntryOf, Operation, Upgraded } from '../contract/contract.js';
import type { Table } from '../model/language/contract-parts.js';

export type Kind = 'collection' | 'fact' | 'command' | 'task' | 'query' | 'reaction' | 'view' | 'send';

export interface Member {
  readonly kind: Kind;
  readonly name: string;
  readonly owner: string;
}

export interface Kept<T> {
  readonly before: T;
  readonly after: T;
}

export interface Pairing<T> {
  readonly added: readonly T[];
  readonly removed: readonly T[];
  readonly kept: readonly Kept<T>[];
}

/** Commands and tasks share a namespace. A task is paired as an internal command that answers nothing. */
export type Handled = Member & Operation & Upgraded & Partial<EntryOf<'commands'> & EntryOf<'tasks'>>;

export interface Release {
  readonly before: readonly Contract[];
  readonly after: readonly Contract[];
  readonly capabilities: Pairing<Contract>;
  /** Paired by the name under which their data is kept. */
  readonly collections: Pairing<Member & EntryOf<'owns'>>;
  readonly facts: Pairing<Member & EntryOf<'emits'>>;
  readonly commands: Pairing<Handled>;
  readonly queries: Pairing<Member & EntryOf<'queries'>>;
  readonly views: Pairing<Member & EntryOf<'views'>>;
  readonly reactions: Pairing<Member & EntryOf<'reactions'>>;
  readonly sends: Pairing<Member & { readonly payload: ScopedShape }>;
  readonly retired: Kept<ReadonlySet<string>>;
  /** The commands that the old release sent or scheduled. */
  readonly sent: ReadonlySet<string>;
}

export function pair<T>(before: Iterable<T>, after: Iterable<T>, identify: (item: T) => string): Pairing<T> {
  const removed = new Map([...before].map((item) => [identify(item), item]));
  const added: T[] = [];
  const kept: Kept<T>[] = [];
  for (const item of after) {
    const partner = removed.get(identify(item));
    if (partner === undefined) added.push(item);
    else kept.push({ before: partner, after: item });
    removed.delete(identify(item));
  }
  return { added, removed: [...removed.values()], kept };
}

/** `Borrow`, or `loans.CopyReturned` for what several capabilities may each have under one name. */
export function subjectOf({ kind, name, owner }: Member): string {
  return kind === 'reaction' || kind === 'send' ? `${owner}.${name}` : name;
}

export function tableOf({ name, renamedFrom }: Member & EntryOf<'owns'>): string {
  return renamedFrom ?? name;
}

function members<T>(kind: Kind, { capability }: Contract, table: Table<T>): (Member & T)[] {
  return [...table].map(([name, entry]) => ({ ...entry, kind, name, owner: capability }));
}

function handledBy(contract: Contract): Handled[] {
  const asCommand = { access: 'internal', output: undefined, rejects: new Map<string, number>() } as const;
  const tasks = members('task', contract, contract.tasks).map((task) => ({ ...task, ...asCommand }));
  return [...members('command', contract, contract.commands), ...tasks];
}

function sentBy({ commands, reactions, tasks, sends }: Contract): string[] {
  return [
    ...sends.keys(),
    ...[...commands.values(), ...reactions.values()].flatMap((handler) => [...handler.sends, ...handler.schedules]),
    ...[...tasks.values()].flatMap((task) => [...task.sends, ...(task.onFailure ? [task.onFailure] : [])]),
  ];
}

export function releaseOf(before: readonly Contract[], after: readonly Contract[]): Release {
  function paired<T extends Member>(of: (contract: Contract) => T[], identify: (item: T) => string): Pairing<T> {
    return pair(before.flatMap(of), after.flatMap(of), identify);
  }
  const retired = (contracts: readonly Contract[]): Set<string> => new Set(contracts.flatMap((it) => it.retired));
  const payloads = ({ sends }: Contract): Table<{ payload: ScopedShape }> => {
    return new Map([...sends].map(([name, payload]) => [name, { payload }]));
  };
  return {
    before,
    after,
    capabilities: pair(before, after, ({ capability }) => capability),
    collections: paired((it) => members('collection', it, it.owns), tableOf),
    facts: paired((it) => members('fact', it, it.emits), subjectOf),
    commands: paired(handledBy, subjectOf),
    queries: paired((it) => members('query', it, it.queries), subjectOf),
    views: paired((it) => members('view', it, it.views), subjectOf),
    reactions: paired((it) => members('reaction', it, it.reactions), subjectOf),
    sends: paired((it) => members('send', it, payloads(it)), subjectOf),
    retired: { before: retired(before), after: retired(after) },
    sent: new Set(before.flatMap(sentBy)),
  };
}

/** Whether the old release can have left one waiting: in the outbox, as a timer, a task or a dead letter. */
export function mayBePending(command: Handled, { sent }: Release): boolean {
  return command.access === 'internal' || command.upgrades.length > 0 || sent.has(command.name);
}
