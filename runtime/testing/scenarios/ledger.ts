import type { Catalog } from '../../decide/catalog.js';
import type { Handler } from '../../decide/handler.js';
import { OWN, type PendingTask } from '../../stores/own-tables.js';
import type { Commit, Message } from '../../stores/store.js';
import { cached } from '../../support/objects.js';

export interface Change {
  readonly collection: string;
  readonly key: string;
  /** Undefined where there is no record. */
  readonly before: unknown;
  readonly after: unknown;
}

function update<T>(values: Map<string, T>, key: string, value: unknown): void {
  if (value === undefined) values.delete(key);
  else values.set(key, value as T);
}

const reaches = new WeakMap<Handler, ReadonlySet<string>>();

function successorsOf({ recipients, reactions }: Catalog, handler: Handler): Handler[] {
  const onFailure = handler.kind === 'task' ? recipients.get(handler.name)?.task?.onFailure : undefined;
  const sent = [...handler.sends, ...handler.schedules, ...(onFailure ? [onFailure] : [])];
  // What follows a rejection is sent in the same capability's name, and may be rejected in its turn.
  for (const type of sent) {
    const next = handler.capability.sends.find(({ name }) => name === type)?.onRejected;
    if (next && !sent.includes(next)) sent.push(next);
  }
  return [
    ...sent.flatMap((type) => recipients.get(type)?.handler ?? []),
    ...handler.emits.flatMap((fact) => [...reactions.values()].flatMap((byFact) => byFact.get(fact) ?? [])),
  ];
}

/** The collections that a task's ending may change, through any chain of commands and facts that the contracts allow. */
function reachOf(catalog: Catalog, type: string): ReadonlySet<string> {
  const task = catalog.recipients.get(type)?.handler as Handler;
  return cached(reaches, task, () => {
    const reached = new Set([task]);
    for (const handler of reached) for (const next of successorsOf(catalog, handler)) reached.add(next);
    const writers = [...reached].filter(({ kind }) => kind !== 'task');
    return new Set(writers.flatMap(({ capability }) => capability.collections.map(({ name }) => name)));
  });
}

/** A copy of the store's contents and undelivered messages. It is updated at each commit, so reading it is cheap. */
export class Ledger {
  /** By collection, then by key. */
  readonly records = new Map<string, Map<string, unknown>>();
  readonly timers = new Map<string, Message>();
  /** Oldest first. */
  readonly tasks = new Map<string, PendingTask>();
  /** The message at position n has the index n - 1. */
  readonly log: Message[] = [];
  /** By capability: the positions of the messages that wait for it. */
  readonly queues = new Map<string, number[]>();
  /** The views that have a fact to project. */
  readonly staleViews = new Set<string>();
  /** Rises whenever a record or a pending task changes. */
  version = 0;
  private readonly changes: Change[] = [];
  private readonly collectionOf = new Map<string, string>();

  constructor(private readonly catalog: Catalog) {
    for (const [name, { table }] of catalog.collections) {
      this.collectionOf.set(table.name, name);
      this.records.set(name, new Map());
    }
  }

  get nextTimerAt(): number {
    let next = Infinity;
    for (const { at } of this.timers.values()) next = Math.min(next, at);
    return next;
  }

  /** The type of a pending task whose ending may change one of the collections. */
  taskThatMayChange(collections: ReadonlySet<string>): string | undefined {
    const types = [...this.tasks.values()].map(({ message }) => message.type);
    return types.find((type) => [...collections].some((name) => reachOf(this.catalog, type).has(name)));
  }

  /** The changes to records since the last call. */
  takeChanges(): Change[] {
    return this.changes.splice(0);
  }

  note({ records, messages = [] }: Commit): void {
    for (const { table, key, action, value } of records) {
      if (action === 'check') continue;
      if (table === OWN.timers) update(this.timers, key, value);
      else if (table === OWN.tasks) {
        update(this.tasks, key, value);
        this.version++;
      } else this.change(this.collectionOf.get(table.name), key, value);
    }
    for (const message of messages) this.route(message);
  }

  private change(collection: string | undefined, key: string, after: unknown): void {
    if (collection === undefined) return;
    const records = this.records.get(collection) as Map<string, unknown>;
    this.changes.push({ collection, key, before: records.get(key), after });
    update(records, key, after);
    this.version++;
  }

  private route(message: Message): void {
    const position = this.log.push(message);
    const { type, recipient } = message;
    const enqueue = (capability: string): number => cached(this.queues, capability, () => []).push(position);
    if (recipient !== null) {
      enqueue(recipient);
      return;
    }
    for (const [capability, reactions] of this.catalog.reactions) if (reactions.has(type)) enqueue(capability);
    for (const [name, { spec }] of this.catalog.views)
      if (spec.on.some((projection) => projection.name === type)) this.staleViews.add(name);
  }
}
