import {
  type Filter,
  groupBy,
  type Json,
  type KeySpec,
  type Operand,
  own,
  type Path,
  type ScopedShape,
  type Versioned,
} from '../../runtime/spec-entry.js';
import type { Capability, Command, Query, Reaction, Read } from '../model/model.js';
import { spellFields } from '../model/reads/columns.js';
import type { Contract, Effects, Operation, ReadContract, Table, Upgraded } from './contract.js';

const DEFAULT_STATUS = 422;
const UNITS = [
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

function tableOf<Item extends { readonly name: string }, T>(
  items: readonly Item[],
  entry: (item: Item) => T,
): Table<T> {
  return new Map(items.map((item) => [item.name, entry(item)]));
}

function spellPath(path: Path): string {
  return path.join('.');
}

function spellOperand(operand: Operand): Json {
  if ('const' in operand) return typeof operand.const === 'string' ? { const: operand.const } : operand.const;
  return operand.optional ? { optional: spellPath(operand.path) } : spellPath(operand.path);
}

function spellKey(key: KeySpec): Json {
  switch (key.kind) {
    case 'one':
      return spellPath(key.path);
    case 'many':
      return key.paths.map(spellPath);
    case 'parts':
      return { parts: key.parts.map(spellOperand) };
    case 'const':
      return { const: key.key };
    case 'fn':
      return key.many ? { fn: key.name, many: true } : { fn: key.name };
  }
}

function spellFilters(filters: readonly Filter[]): Json {
  const [first] = filters;
  if (first?.is === 'eq' && filters.length === 1) return spellOperand(first.to);
  return Object.fromEntries(filters.map(({ is, to }) => [is, spellOperand(to)]));
}

function spellAmount(amount: number | Path | undefined): Json | undefined {
  return typeof amount === 'object' ? spellPath(amount) : amount;
}

function spellDuration(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms % size === 0) ?? ['ms', 1];
  return `${ms / size}${unit}`;
}

function readOf(read: Read): ReadContract {
  const unpaged = { where: new Map<string, Json>(), order: [] };
  if (read.kind === 'row') return { ...unpaged, view: read.view, key: spellKey(read.key) };
  if (read.kind === 'record') {
    const { collection, key, checked, shape } = read;
    return { ...unpaged, from: collection, key: spellKey(key), checked: checked ? undefined : false, shape };
  }
  const filters = [...groupBy(read.where, ({ field }) => field)];
  return {
    ...('view' in read.source ? { view: read.source.view } : { from: read.source.collection }),
    where: new Map(filters.map(([field, group]) => [field, spellFilters(group)])),
    order: spellFields(read.order),
    after: read.after && spellPath(read.after),
    limit: spellAmount(read.limit),
    offset: spellAmount(read.offset),
    count: read.count || undefined,
  };
}

function upgradesOf({ earlier = [] }: Versioned<ScopedShape>): Upgraded {
  return { version: earlier.length > 0 ? earlier.length + 1 : undefined, upgrades: earlier.map((from) => ({ from })) };
}

function effectsOf({ emits, sends, schedules }: Command | Reaction): Effects {
  return { emits, sends, schedules };
}

/** The HTTP status of each rejection code of a command or query. */
function statusesOf({ rejects }: Command | Query, { statuses }: Capability): Table<number> {
  return new Map(rejects.map((code) => [code, own(statuses, code) ?? DEFAULT_STATUS]));
}

function operationOf(operation: Command | Query, capability: Capability): Operation {
  const { intent, access, input, output, reads } = operation;
  return { intent, access, input, output, reads: tableOf(reads, readOf), rejects: statusesOf(operation, capability) };
}

export function contractOf(capability: Capability): Contract {
  const handled = new Set([...capability.commands, ...capability.tasks].map(({ name }) => name));
  return {
    capability: capability.name,
    intent: capability.intent,
    retired: capability.retired,
    actor: capability.actor,
    owns: tableOf(capability.collections, (collection) => {
      const { intent, renamedFrom, record, indexes } = collection;
      return { intent, renamedFrom, record, indexes: indexes.map(spellFields), ...upgradesOf(collection) };
    }),
    emits: tableOf(capability.facts, (fact) => ({ payload: fact.payload, ...upgradesOf(fact) })),
    sends: tableOf(
      capability.sends.filter(({ name }) => !handled.has(name)),
      ({ payload }) => payload,
    ),
    commands: tableOf(capability.commands, (command) => ({
      ...operationOf(command, capability),
      ...effectsOf(command),
      ...upgradesOf(command),
      every: command.every,
    })),
    queries: tableOf(capability.queries, (query) => ({
      ...operationOf(query, capability),
      fresh: query.fresh ? undefined : false,
    })),
    reactions: tableOf(capability.reactions, (reaction) => {
      const { intent, needs, reads, rejects } = reaction;
      return { intent, needs, reads: tableOf(reads, readOf), rejects, ...effectsOf(reaction) };
    }),
    tasks: tableOf(capability.tasks, (task) => {
      const { intent, input, sends, attempts, onFailure } = task;
      const [reads, timeout] = [tableOf(task.reads, readOf), spellDuration(task.timeoutMs)];
      return { intent, input, reads, sends, attempts, timeout, onFailure, ...upgradesOf(task) };
    }),
    views: tableOf(capability.views, ({ intent, version, key, row, indexes, on }) => ({
      intent,
      version: version === 1 ? undefined : version,
      key,
      row,
      indexes: indexes.map(spellFields),
      on: tableOf(on, ({ key, needs }) => ({ key: spellKey(key), needs })),
    })),
  };
}
