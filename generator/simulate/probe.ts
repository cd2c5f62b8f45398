// Decides each handler that sees a sensitive field on made-up state, so that one which no story reaches is checked too.
import {
  type Fields,
  holdsSensitive,
  isMany,
  isObject,
  type Json,
  type Meta,
  own,
  parse,
  type Read,
  type ScopedShape,
} from '../../runtime/spec-entry.js';
import {
  asFailure,
  type DecidingHandler,
  Finding,
  type Given,
  handlerLabel,
  handlersOf,
  instantOf,
  itemShape,
  Leaks,
  metaOf,
  readState,
  SYSTEM,
  seesSensitive,
  taskDecision,
} from '../../runtime/tools-entry.js';
import type { Coverage } from './coverage.js';
import { draftSends } from './inputs/answers.js';
import { Chooser, NewIdOdds } from './inputs/choose.js';
import { draft } from './inputs/draft.js';
import { ACTOR_ID } from './inputs/field-kinds.js';
import { Pools } from './inputs/pools.js';
import { Random } from './random.js';
import type { Subject } from './subject.js';

const TRIES = 200;
const idAt = (count: number): string => `00000000-0000-4000-8000-${String(count).padStart(12, '0')}`;

function examplesOf({ system }: Subject, { capability, kind, name }: DecidingHandler): Fields[] {
  const owner = system.capabilities.find((each) => each.name === capability.name);
  const handlers = { command: owner?.commands, reaction: owner?.reactions, query: owner?.queries, task: [] }[kind];
  return handlers?.find((each) => each.name === name)?.examples.map(({ data }) => data) ?? [];
}

/** Plays an example as it is written or, with `isVaried`, something like it. True if the handler accepts. */
function tryOnce(
  subject: Subject,
  handler: DecidingHandler,
  leaks: Leaks,
  { example, isVaried, random }: { example: Fields; isVaried: boolean; random: Random },
): boolean {
  const { corpus } = subject;
  const now = instantOf(example.now as string | undefined);
  const isCalled = handler.kind !== 'reaction' && handler.access !== 'internal';
  const written = example.actor === undefined ? SYSTEM : example.actor;
  const actor = isCalled && isVaried && random.chance(0.5) ? random.pick(corpus.actors) : written;
  const sources = { corpus, pools: new Pools(corpus.fieldKinds), newIdOdds: new NewIdOdds(), random };
  sources.pools.add({ [ACTOR_ID]: isObject(actor) ? actor.id : undefined }, undefined);

  const make = (shape: ScopedShape | undefined, like: unknown): unknown => {
    if (!shape) return null;
    const template = { input: like as Json, now: Date.parse(now) };
    const chooser = Object.assign(new Chooser(sources, handler.name, 'caller', template.now), { template });
    const parsed = parse(shape, isVaried ? draft(shape, chooser) : like, 'drop');
    if (parsed.ok) sources.pools.add(parsed.value, undefined);
    return parsed.ok ? parsed.value : null;
  };
  const stateOf = (read: Read): unknown => own((example.state ?? {}) as Fields, read.name);
  const input = make(handler.input, example.input ?? example.fact ?? {});
  if (input === null) return false;
  const meta = metaOf(
    example.meta as Partial<Meta> | undefined,
    now,
    isCalled && isObject(actor) ? String(actor.id) : null,
  );
  const scope = { input, actor, now, meta, state: {} } as Parameters<typeof readState>[1];
  const reads = readState(handler, scope, {
    keyed(read, key) {
      const given = stateOf(read);
      if (isVaried && random.chance(0.2)) return null;
      return make(itemShape(handler.capability, read), isMany(read.key) && isObject(given) ? own(given, key) : given);
    },
    unique(read) {
      const given = stateOf(read);
      const value = isVaried && random.chance(0.2) ? null : make(itemShape(handler.capability, read), given);
      return value === null ? null : { key: String((isObject(given) && given.$key) || 'key1'), value };
    },
    folds: () => false,
    page(read) {
      const given = (stateOf(read) ?? {}) as { items?: unknown[] };
      const like = given.items ?? (isVaried ? [undefined] : []);
      const items = like.map((item) => make(itemShape(handler.capability, read), item)).filter(isObject);
      return { keys: items.map((_, at) => `key${at + 1}`), next: null, count: items.length, ...given, items };
    },
  });
  if (handler.kind !== 'task') return leaks.decide(handler, scope, reads ?? [], idAt).accepted;
  const ending = random.pick(subject.endings.get(handler.name) ?? []) ?? [];
  const run = (given: Given): ReturnType<typeof taskDecision> =>
    taskDecision(handler, {
      send: draftSends(corpus, ending, { ...given, open: leaks.hide(handler, given) }, 1, Date.parse(now)),
    });
  return leaks.watch(handler, scope, run, { isPure: true }).accepted;
}

function probe(subject: Subject, handler: DecidingHandler, coverage: Coverage, seed: number): Finding | undefined {
  const kind = handler.kind;
  const label = handlerLabel({ kind, capability: handler.capability.name, type: handler.name });
  const examples = examplesOf(subject, handler);
  let isChecked = kind === 'task' || coverage.handlers.some((each) => each.label === label && each.accepted);
  for (let tries = 0; tries < examples.length + TRIES; tries++) {
    const random = new Random(seed, label, tries);
    const leaks = new Leaks(subject.registry.actor);
    const example = examples[tries] ?? random.pick(examples) ?? {};
    try {
      if (tryOnce(subject, handler, leaks, { example, isVaried: tries >= examples.length, random })) isChecked = true;
    } catch (error) {
      // The made-up state may be one that cannot occur, so a handler that fails on it is not at fault.
      if (asFailure(error) !== error) throw error;
    }
    const [leak] = leaks.found;
    if (leak) return new Finding(leak.headline, `${leak.detail} It showed when ${label} was given made-up state.`);
  }
  if (isChecked || !seesSensitive(handler)) return undefined;
  return new Finding(
    `${label} sees a sensitive field, and could not be checked for leaks`,
    'It accepted nothing in any story, nor on made-up state. Give it an example that it accepts.',
  );
}

export function probeForLeaks(subject: Subject, coverage: Coverage, seed: number): Finding | undefined {
  const { capabilities, actor } = subject.registry;
  for (const handler of capabilities.flatMap(handlersOf)) {
    // A handler may also make a secret of its own, to store or to return.
    const others = [actor, handler.output, ...handler.capability.collections.map(({ record }) => record)];
    const mayLeak = seesSensitive(handler) || others.some((shape) => shape && holdsSensitive(shape));
    const finding = mayLeak && probe(subject, handler, coverage, seed);
    if (finding) return finding;
  }
  return undefined;
}
