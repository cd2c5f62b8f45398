// Whether a caller can steer a command's write to a record that it has not read. The handler decides again on other
// inputs: a key that the caller chose moves with them.
import { isSystem } from '../decide/admit.js';
import { decide } from '../decide/decide.js';
import type { RecordEffect } from '../decide/effects.js';
import { Failure } from '../decide/failure.js';
import type { Handler } from '../decide/handler.js';
import type { Scope } from '../decide/keys.js';
import { type KeysRead, readState, type Source } from '../decide/reads.js';
import { readsMany } from '../spec/reads.js';
import { parse } from '../spec/shapes/parse.js';
import { copy, type Fields, isObject, own } from '../support/objects.js';
import { shown } from './expect/match.js';
import { mapParts, type Part, partsIn } from './leaks/parts.js';
import { Finding } from './scenarios/finding.js';

/** These stand for the actor's id and begin each `d.id()`, so that a key which holds one is not taken for the input's. */
const ACTOR_MARK = 'ac704ac7-0000-4000-8000-000000000000';
const FRESH_MARK = 'f4e5f4e5-0000-4000-8000-';
/** How many values of one input are varied. */
const MOST_PARTS = 50;

interface Run {
  readonly input: unknown;
  readonly records: readonly RecordEffect[];
  readonly unread: readonly RecordEffect[];
}

function isExposed({ kind, access }: Handler): boolean {
  return kind === 'command' && (access === 'user' || access === 'guest' || access === 'public');
}

/** The changes to records that were not read, that `overwrites` does not allow, and whose keys hold none of the ids. */
export function unreadChanges(
  handler: Handler,
  records: readonly RecordEffect[],
  reads: readonly KeysRead[],
  ids: readonly string[],
): RecordEffect[] {
  if (!isExposed(handler)) return [];
  return records.filter(
    ({ collection, key }) =>
      !handler.overwrites?.includes(collection) &&
      !reads.some((read) => read.checked && read.collection === collection && read.keys.includes(key)) &&
      !ids.some((id) => key.includes(id)),
  );
}

/** Gives each read what it had, whatever its key has become. */
function sourceOf(state: Fields): Source {
  const had = ({ name }: { readonly name: string }): unknown => copy(own(state, name) ?? null);
  return {
    keyed: (read, key) => (readsMany(read) ? (own(had(read) as Fields, key) ?? null) : had(read)),
    unique(read) {
      const record = had(read);
      return isObject(record) ? { key: String(record.$key), value: record } : null;
    },
    folds: () => false,
    page: had,
  };
}

/** Undefined unless the handler accepts. */
function run(handler: Handler, given: Scope, input: unknown): Run | undefined {
  const scope = { ...given, input, state: {} };
  try {
    const reads = readState(handler, scope, sourceOf(given.state)) ?? [];
    const decision = decide(handler, scope, reads, (count) => FRESH_MARK + String(count).padStart(12, '0'));
    if (!decision.accepted) return undefined;
    const { records } = decision.effects;
    const ids = [FRESH_MARK, scope.meta.id, ...(scope.actor ? [scope.actor.id] : [])];
    return { input, records, unread: unreadChanges(handler, records, reads, ids) };
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** The same situation with another id for the actor, so that an input which happens to spell that id stands apart. */
function withMarkedActor(scope: Scope): Scope {
  const { actor, meta, state } = scope;
  if (!actor || isSystem(actor)) return scope;
  const marked = JSON.parse(JSON.stringify(state).replaceAll(JSON.stringify(actor.id), JSON.stringify(ACTOR_MARK)));
  return { ...scope, actor: { ...actor, id: ACTOR_MARK }, meta: { ...meta, by: ACTOR_MARK }, state: marked };
}

/** Other values, and other spellings of this one, since a handler may read one spelling and write another. */
function variantsOf({ value, shape }: Part): Part['value'][] {
  if (typeof value === 'boolean') return [];
  if (typeof value === 'number') return [value + 1, value - 1];
  if (shape.kind === 'enum') return shape.values.slice(0, 3);
  const digits = [...value.matchAll(/\d/g)]
    .slice(-1)
    .flatMap(({ index }) => ['1', '2'].map((digit) => value.slice(0, index) + digit + value.slice(index + 1)));
  return [
    `${value}x`,
    `q${value.slice(1)}`,
    `Q${value.slice(1)}`,
    ...digits,
    value.toUpperCase(),
    value.toLowerCase(),
    ` ${value}`,
  ];
}

function otherInputs({ input: shape }: Handler, input: unknown): unknown[] {
  const distinct = new Map(partsIn(shape, input).map((part) => [part.value, part]));
  return [...distinct.values()].slice(0, MOST_PARTS).flatMap((part) =>
    variantsOf(part).flatMap((other) => {
      const parsed = parse(
        shape,
        mapParts(shape, input, '', ({ value }) => (value === part.value ? other : value)),
        'refuse',
      );
      return parsed.ok && other !== part.value ? [parsed.value] : [];
    }),
  );
}

/** `scope` is that of a decision which was accepted, with its state as it was read. */
export function findBlindWrite(handler: Handler, scope: Scope): Finding | undefined {
  if (!isExposed(handler)) return undefined;
  const marked = withMarkedActor(scope);
  const given = run(handler, marked, scope.input) ? marked : scope;
  const runs = [scope.input, ...otherInputs(handler, scope.input)].flatMap((input) => run(handler, given, input) ?? []);
  for (const { input, records, unread } of runs) {
    for (const { collection, key, value } of unread) {
      const keysIn = (all: readonly RecordEffect[]): string[] =>
        all.flatMap((each) => (each.collection === collection ? [each.key] : []));
      // A change that another input only leaves out has a fixed key, so the other run must make as many.
      const moves = runs
        .map((other) => keysIn(other.records))
        .some((keys) => keys.length === keysIn(records).length && !keys.includes(key));
      if (!moves) continue;
      return new Finding(
        `${handler.name} lets its caller ${value === undefined ? 'remove' : 'replace'} any record of ${collection}`,
        `With the input ${shown(input)} it changes ${shown(`${collection}/${key}`)}, which it has not read. Read that very key, with \`absent\` or with \`or\` and \`owner\`; a key function can work it out. If that is meant, write \`overwrites: [${collection}]\`.`,
      );
    }
  }
  return undefined;
}
