import type { Catalog } from '../../decide/catalog.js';
import type { Handler } from '../../decide/handler.js';
import { OWN, type PendingTask, type Tenant } from '../../stores/own-tables.js';
import type { Commit, Message } from '../../stores/store.js';
import { splitKey } from '../../stores/tenant-keys.js';
import { cached } from '../../support/objects.js';
import { isNotice } from '../../transaction/notices.js';

export interface Change {
  readonly collection: string;
  readonly key: string;
  readonly tenant: string | undefined;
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
  /** Those that have had a commit, oldest first. */
  readonly tenants = new Set<string>();
  /** The members' records that have ever been written or removed, as `tenant/id`. */
  readonly changedMembers = new Set<string>();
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
  /** By collection, then by tenant, then by key. */
  private readonly records = new Map<string, Map<string | undefined, Map<string, unknown>>>();
  private readonly changes: Change[] = [];
  private readonly collectionOf = new Map<string, string>();

  constructor(private readonly catalog: Catalog) {
    for (const [name, { table }] of catalog.collections) {
      this.collectionOf.set(table.name, name);
      this.records.set(name, new Map());
    }
  }

  get hasTenancy(): boolean {
    return this.catalog.registry.tenancy !== undefined;
  }

  isPerTenant(collection: string): boolean {
    return this.catalog.collections.get(collection)?.table.tenancy !== undefined;
  }

  /** By key: the records that a handler in `tenant` can see. Undefined for an unknown collection. */
  recordsOf(collection: string, tenant: string | undefined): Map<string, unknown> | undefined {
    const byTenant = this.records.get(collection);
    return byTenant && cached(byTenant, this.isPerTenant(collection) ? tenant : undefined, () => new Map());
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
      else if (table === OWN.tenants) {
        this.tenants.add((value as Tenant).name as string);
        this.version++;
      } else if (table === OWN.tasks) {
        update(this.tasks, key, value);
        this.version++;
      } else this.change(this.collectionOf.get(table.name), key, value);
    }
    for (const message of messages) this.route(message);
  }

  private change(collection: string | undefined, stored: string, after: unknown): void {
    if (collection === undefined) return;
    const [key, tenant] = splitKey(this.catalog.collection(collection).table, stored);
    const records = this.recordsOf(collection, tenant) as Map<string, unknown>;
    const { tenancy } = this.catalog.registry;
    if (tenancy && 'members' in tenancy && tenancy.members === collection) this.changedMembers.add(stored);
    this.changes.push({ collection, key, tenant, before: records.get(key), after });
    update(records, key, after);
    this.version++;
  }

  private route(message: Message): void {
    const position = this.log.push(message);
    if (isNotice(message)) return;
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
