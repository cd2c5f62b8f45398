// The runtime's own tables, and the values that they hold. Both are part of the storage format: see migrations.ts.
// Their names hold a `$`, which no collection's can.

import type { Every, IndexSpec } from '../spec/registry.js';
import { cached, type Fields } from '../support/objects.js';
import type { Message } from './store.js';
import { type Column, type ColumnType, RECORD_KEY, type RecordTable } from './table.js';

/** One reaction of a consumer. */
export interface Subscription {
  /**
   * `deployed` by a new release, so code that lacks it waits. `restored` by a release that ran before. `rolled-back`, so
   * its facts are owed when it returns. `removed` by a new release, so it starts afresh if a later one adds it again.
   */
  readonly state: 'deployed' | 'restored' | 'rolled-back' | 'removed';
  /** Set while the cursor is ahead of it: the position up to which its facts have been delivered. */
  readonly behind?: number | undefined;
  /** The cursors of the capabilities that it has moved to or from. A fact that one of them delivers is done for all. */
  readonly shared?: readonly string[] | undefined;
}

/** A row of a view that lacks a fact. */
export interface Gap {
  readonly key: string;
  /** Where they are known: the indexed fields that the row had, and those that it should have got. */
  readonly versions?: readonly Fields[] | undefined;
  /** Set when it stands for all rows of a tenant, whose prefix is its key. */
  readonly isWholeTenant?: true;
}

export interface Cursor {
  /** The last position in the log that its consumer or view has handled. */
  readonly position: number;
  /** Rises when positions reached earlier no longer count: a view was emptied, or a consumer's reactions changed. */
  readonly build?: number;
  /** A consumer's, by fact: the position up to which it is not to be delivered, such as the head when it was deployed. */
  readonly since?: Readonly<Record<string, number>>;
  readonly reactions?: Readonly<Record<string, Subscription>>;
  /** A view's: the position from which it is whole, its gaps, and how often those have changed. */
  readonly wholeAt?: number;
  readonly gaps?: readonly Gap[] | 'all';
  readonly gapEdits?: number;
  /** Of a view's table that is not in use: whether it is being filled. If not, its rows are left over, and may be removed. */
  readonly filling?: boolean;
  /** Of a global view in another partition than the base: it says which facts have been copied to the base's log. */
  readonly isRelay?: true;
}

/** The first accepted answer to a command with an `id`. */
export interface Receipt {
  readonly digests: readonly string[];
  readonly id: string;
  /** JSON, as text: an answer may hold what jsonb cannot. */
  readonly result?: string | undefined;
  readonly expiresAt: number;
}

/** A result that holds a sensitive value, encrypted so that only the caller's `id` opens it. */
export interface SealedResult {
  readonly sealed: string;
  readonly expiresAt: number;
}

export interface Tick {
  /** No tick is owed for this time or any before it. */
  readonly last: number;
  /** When a change of schedule set `last`, which may then rightly lie ahead. */
  readonly movedAt?: number;
  /** The schedule in force. Storage format 1 did not keep it. */
  readonly every?: Every;
  readonly removed?: true;
  /** A tick that is being sent to each tenant, and the key of the last tenant that has it. */
  readonly sending?: { readonly at: number; readonly after?: string } | undefined;
}

export interface Wait {
  readonly dueAt: number;
  /** When `dueAt` was set, which shows a clock that ran ahead. Storage format 1 did not keep it. */
  readonly since?: number;
}

/** One of the attempts that a task's `concurrency` allows. It lapses with the attempt's lease. */
export interface Permit extends Wait {
  readonly type: string;
  readonly claim: string;
}

/** A task that has not ended. */
export interface PendingTask extends Wait {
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
  /** Set when no running code had its handler. A task may give any code, so `code` cannot say that. */
  readonly unhandled?: boolean;
  /** Set when it stands for all the held messages of this chain. */
  readonly chain?: string;
}

/** A chain that has caused many messages. */
export interface Chain {
  readonly messages: number;
  /** When it was last counted. */
  readonly at: number;
}

export type HeldMessage = Pick<Letter, 'kind' | 'capability' | 'message'>;

/** The messages of a runaway chain that one commit set aside. */
export interface Held {
  readonly chain: string;
  readonly messages: readonly HeldMessage[];
}

/** Which side of the line a capability or a view is on, and the facts that it projects. */
export interface Scope {
  readonly perTenant: boolean;
  readonly projects: readonly string[];
}

/** What a release handles and writes, for the processes of other releases to read. */
export interface Contract {
  /** By capability: the facts that it reacts to. */
  readonly reactions: Readonly<Record<string, readonly string[]>>;
  /** By subject, such as `fact:CopyLent`: the hash of the shape in which this release writes it. */
  readonly shapes: Readonly<Record<string, string>>;
  /** The tables of its views, and its schedules by command. Storage format 1 kept neither. */
  readonly views?: readonly string[];
  readonly schedules?: Readonly<Record<string, Every>>;
  /** A digest of its indexes, SQL reads and rules, so that pruning can tell whether a running process uses others. */
  readonly indexes?: string;
  /** A digest of what its commits report to live queries, if it has any. */
  readonly watched?: string | undefined;
  /** With tenancy: by `capability:` or `view:` and the name. */
  readonly scopes?: Readonly<Record<string, Scope>>;
}

export interface KnownShape {
  readonly version: number;
  readonly hash: string;
  /** A `ScopedShape` as JSON. */
  readonly shape: string;
  readonly perTenant?: true | undefined;
}

export interface Deployed {
  /** The release's hash. */
  readonly contract: string;
  /** A digest of all its code, which only the `atlas` command can take. */
  readonly code?: string | undefined;
  /** The digests of the rules that it declares. */
  readonly rules?: readonly string[];
  /** It was migrated with new rules, and no process has started it since. */
  readonly awaitsStart?: true | undefined;
}

/** What every writer of a collection must do for a unique entry or a checked page, whichever release declares it. */
export interface Rule {
  /** The same for the same declaration. */
  readonly digest: string;
  /** Random, so that a rule which comes again shares nothing with its earlier self. */
  readonly id: string;
  readonly kind: 'unique' | 'page';
  /** The shape version whose fields it names. For a page, they are those that it filters by equality. */
  readonly version: number;
  readonly fields: readonly string[];
  readonly defaults: Fields;
  readonly fold?: boolean | undefined;
  /** While the claims of existing records are made, writers only note which records they wrote. */
  readonly isBuilding?: true | undefined;
}

/** A rule is `ready` once it holds for all records, and `broken`, for good, once a writer has passed it by. */
export interface RuleStatus {
  readonly state?: 'ready' | 'broken';
}

export interface Tenant {
  /** Left out once it has been erased. */
  readonly name?: string;
  readonly partition: number;
  /** Set, for good, when its erasure begins. */
  readonly isClosed?: true;
}

/** A sent command that was rejected, as its sender allowed for. */
export interface Rejection {
  readonly rootId: string;
  readonly code: string;
  readonly at: number;
}

export interface Heartbeat extends Deployed {
  /** Set by a process that shares in the partitions' delivery. */
  readonly deliverer?: string | undefined;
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

const inBaseSchema = new WeakMap<RecordTable, RecordTable>();

/** The base schema's table, as seen from any partition. */
export function inBase<Value>(own: RecordTable<Value>): RecordTable<Value> {
  return cached(inBaseSchema, own, () => ({ ...own, isGlobal: true })) as RecordTable<Value>;
}

function byTenant<Value>(own: RecordTable<Value>): RecordTable<Value> {
  return { ...own, tenancy: 'optional' };
}

/** Each partition has its own of these, unless it is `inBase`. */
export const OWN = {
  /** By a capability's topic, or by a view's table. */
  cursors: table<Cursor>('cursors'),
  /** By a digest of the actor and the caller's id. */
  receipts: byTenant(table<Receipt>('receipts', { expiresAt: 'int' })),
  /** By the key of its receipt. */
  sealedResults: byTenant(table<SealedResult>('sealed_results', { expiresAt: 'int' })),
  /** By the message's id. */
  timers: table<Message>('timers', { at: 'int', rootId: 'text' }),
  /** By the command that has `every:`. */
  ticks: table<Tick>('ticks'),
  /** By the message's id, which is also the `id` of every attempt. */
  tasks: {
    ...table<PendingTask>('tasks'),
    columns: [
      { field: 'type', within: 'message', type: 'text', nullable: false, optional: false },
      { field: 'dueAt', type: 'int', nullable: false, optional: false },
    ],
    indexes: [[{ field: 'type' }, { field: 'dueAt' }]],
  } as RecordTable<PendingTask>,
  /** By the task's type and a number below its `concurrency`. */
  permits: inBase(table<Permit>('task_permits', { type: 'text' })),
  /** By the id of the message that began the chain. */
  chains: table<Chain>('chains', { at: 'int' }),
  held: table<Held>('held_messages', { chain: 'text' }),
  letters: table<Letter>('dead_letters', { at: 'int', rootId: 'text', code: 'text', view: 'text' }),
  /** Dead letters that an operator gave up on. They stay for good. */
  discarded: table<Letter>('discarded_letters', { at: 'int', rootId: 'text' }),
  /** By the message's id. They are kept as long as delivered commands are. */
  rejections: table<Rejection>('rejections', { rootId: 'text', at: 'int' }),
  /** By a rule's id. Every checked page checks it, and a writer who cannot work out a record's prefix touches it. */
  rules: table<RuleStatus>('rules'),
  /** By a rule's id and a keyed digest of a unique value: the record that has it, unless that has changed since. */
  claims: table<{ readonly key: string }>('claims'),
  /** By a rule's id and a keyed digest of its fields' values. Its version rises with each write to such a record. */
  prefixes: table<true>('prefixes'),
  /** By a keyed digest of the name. The base has all tenants, and each other partition has its own. */
  tenants: table<Tenant>('tenants'),
  /** One record: the release that was deployed last. */
  deploys: inBase(table<Deployed>('deploys')),
  /** By the release's hash. */
  contracts: table<Contract>('contracts'),
  /** By collection, fact or command: the shapes in which values of it may be stored. */
  shapes: table<readonly KnownShape[]>('shapes'),
  /** By purpose: a random key, made once for the database; and the number of partitions. */
  keys: inBase(table<string>('keys')),
  /** By a random id for each process. */
  processes: inBase(table<Heartbeat>('processes')),
} as const;

/** The key of the one record in `deploys`. */
export const LATEST = 'latest';

/** The table into which a commit puts its messages, as a `Lock` names it. */
export const OUTBOX = 'atlas$outbox';
