// The stories that are one change simpler than a given one.
import { type CallStep, isCallStep, isObject, type Json, partiesOf, spellDuration } from '../../runtime/spec-entry.js';
import { ACTOR_ID } from './inputs/field-kinds.js';
import { eachLeaf, type Leaf, mapLeaves } from './inputs/leaves.js';
import { DAY, HOUR, MINUTE } from './inputs/scalars.js';
import type { Move } from './player.js';
import type { Subject } from './subject.js';

type Moves = readonly Move[];
type Pass = (moves: Moves, subject: Subject) => Iterable<Moves>;

/** Passes that try every pair wait until the story is this short. */
const SHORT = 24;

function* pairsIn(moves: Moves): Generator<[number, number]> {
  if (moves.length > SHORT) return;
  for (let gap = 1; gap < moves.length; gap++) for (let at = 0; at + gap < moves.length; at++) yield [at, at + gap];
}

function withStep(moves: Moves, at: number, step: Move['step']): Moves {
  return moves.with(at, { ...(moves[at] as Move), step });
}

function* withoutPairs(moves: Moves): Generator<Moves> {
  for (const [first, second] of pairsIn(moves)) yield moves.toSpliced(second, 1).toSpliced(first, 1);
}

function* simplerValues(value: Json | undefined): Generator<Json> {
  if (typeof value === 'number')
    yield* [1, 2, Math.trunc(value / 2), value - 1].filter((less) => less > 0 && less < value);
  if (Array.isArray(value)) {
    for (const at of value.keys()) yield value.toSpliced(at, 1);
    for (const [at, item] of value.entries()) for (const simpler of simplerValues(item)) yield value.with(at, simpler);
  }
  for (const [name, field] of isObject(value) ? Object.entries(value as Record<string, Json>) : []) {
    const { [name]: _, ...rest } = value as Record<string, Json>;
    yield rest;
    for (const simpler of simplerValues(field)) yield { ...(value as object), [name]: simpler };
  }
}

function* simplerSteps(moves: Moves, { endings }: Subject): Generator<Moves> {
  for (const [at, move] of moves.entries()) {
    const { step } = move;
    if ('hold' in step)
      for (const party of partiesOf(step.hold))
        yield withStep(moves, at, { hold: partiesOf(step.hold).filter((other) => other !== party) });
    if ('deliver' in step) yield withStep(moves, at, { release: step.deliver });
    if ('advance' in step) {
      const rounded = [DAY, HOUR, MINUTE].flatMap((unit) => [
        unit,
        Math.ceil(step.advance / unit) * unit,
        Math.floor(step.advance / unit / 2) * unit,
      ]);
      for (const advance of new Set(rounded))
        if (advance > 0 && advance !== step.advance) yield withStep(moves, at, { advance });
    }
    if ('task' in step) {
      for (const outcome of [...(endings.get(step.task)?.keys() ?? []), 'fail' as const])
        if (outcome !== move.outcome) yield moves.with(at, { ...move, outcome });
    }
    // A webhook's input stays as it is, since a smaller amount may be one that no provider would report.
    if (isCallStep(step) && step.actor !== undefined)
      for (const input of simplerValues(step.input)) yield withStep(moves, at, { ...step, input });
  }
}

/** One step that does the work of both, if there is such a thing. */
function merged(first: Move['step'], second: Move['step']): Move['step'] | undefined {
  if ('advance' in first && 'advance' in second) return { advance: first.advance + second.advance };
  if ('hold' in first && 'hold' in second) return { hold: [first.hold, second.hold].flat() };
  if ('release' in first && 'release' in second) return { release: [first.release, second.release].flat() };
  if (!('dispatch' in first && 'dispatch' in second) || first.dispatch !== second.dispatch) return undefined;
  const amounts = new Map<string, number>();
  eachLeaf(second.input, '', (name, leaf) => typeof leaf === 'number' && amounts.set(name, leaf));
  return mapLeaves(first, '', (name, leaf) => (typeof leaf === 'number' ? leaf + (amounts.get(name) ?? 0) : leaf));
}

function* mergedPairs(moves: Moves): Generator<Moves> {
  for (const [first, second] of pairsIn(moves)) {
    const step = merged((moves[first] as Move).step, (moves[second] as Move).step);
    if (!step) continue;
    yield withStep(moves, first, step).toSpliced(second, 1);
    yield withStep(moves, second, step).toSpliced(first, 1);
  }
}

function changeCalls(moves: Moves, change: (step: CallStep) => CallStep): Moves {
  return moves.map((move) => (isCallStep(move.step) ? { ...move, step: change(move.step) } : move));
}

/**
 * Sets an amount to 1, or merges two actors or ids. The steps that created the second are then refused and drop out.
 */
function* unified(moves: Moves, { corpus: { fieldKinds } }: Subject): Generator<Moves> {
  const calls = moves.map(({ step }) => step).filter(isCallStep);
  const actors = new Map(
    calls.flatMap(({ actor }) => (isObject(actor) ? [[actor.id as Leaf, actor as Json] as const] : [])),
  );
  const kinds = new Map<Leaf, string>([...actors.keys()].map((id) => [id, fieldKinds.kindOf(ACTOR_ID)]));
  const amounts = new Set<string>();
  for (const { input } of calls)
    eachLeaf(input, '', (name, leaf) =>
      typeof leaf === 'string' ? kinds.set(leaf, fieldKinds.kindOf(name)) : amounts.add(name),
    );
  for (const amount of amounts)
    yield changeCalls(moves, (step) => mapLeaves(step, '', (name, leaf) => (name === amount ? 1 : leaf)));
  for (const [kept, kind] of kinds) {
    for (const [dropped, otherKind] of kinds) {
      if (kept === dropped || kind !== otherKind) continue;
      yield changeCalls(moves, (step) => ({
        ...step,
        ...(isObject(step.actor) &&
          step.actor.id === dropped && { actor: actors.get(kept) ?? { ...step.actor, id: kept } }),
        input: mapLeaves(step.input ?? {}, '', (_, leaf) => (leaf === dropped ? kept : leaf)),
      }));
    }
  }
}

/** Moves all that happens in one tenant into the other. */
function* inOneTenant(moves: Moves): Generator<Moves> {
  const tenants = new Set(moves.flatMap(({ step }) => ('tenant' in step ? [step.tenant as string] : [])));
  for (const kept of tenants.size > 1 ? tenants : [])
    yield changeCalls(moves, (step) => mapLeaves(step, '', (_, leaf) => (tenants.has(leaf as string) ? kept : leaf)));
}

/** A hold or release is often needed only because some other step comes too early or too late. */
function* movedSteps(moves: Moves): Generator<Moves> {
  for (const [first, second] of pairsIn(moves)) {
    yield moves.toSpliced(first, 1).toSpliced(second, 0, moves[first] as Move);
    if (second > first + 1) yield moves.toSpliced(second, 1).toSpliced(first, 0, moves[second] as Move);
  }
}

export const PASSES: readonly Pass[] = [inOneTenant, unified, simplerSteps, mergedPairs, withoutPairs, movedSteps];

/** Measures of a story, most important first. Smaller is simpler. */
export function complexity(moves: Moves): number[] {
  const texts = new Set<Leaf>();
  let size = 0;
  for (const { step, outcome } of moves) {
    if ('task' in step) size += (outcome === 0 ? 0 : 10) + ('input' in step ? 1 : 0);
    else if ('advance' in step) size += Math.log2(step.advance) + 4 * spellDuration(step.advance).split(/\d+/).length;
    else {
      eachLeaf(step, '', (_, leaf) => {
        size += typeof leaf === 'number' ? 1 + Math.log2(1 + Math.abs(leaf)) : 1;
        if (typeof leaf === 'string') texts.add(leaf);
      });
    }
  }
  return [moves.length, texts.size, size];
}
