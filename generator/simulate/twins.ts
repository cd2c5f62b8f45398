// A short story has one of everything. Many bugs need two: a second line, a second order, a second customer.
import { isObject, type Json } from '../../runtime/spec-entry.js';
import { eachLeaf, mapLeaves } from './inputs/leaves.js';
import type { Vocabulary } from './inputs/vocabulary.js';
import type { Move } from './player.js';
import type { Random } from './random.js';

type Step = Move['step'];

/** A copy that speaks of the id's twin, or undefined if the value does not mention the id. */
function twinOf<T>(value: T, id: string): T | undefined {
  const twin = id.replace(/\d?$/, (digit) => (digit ? String((Number(digit) + 5) % 10) : '2'));
  let mentions = false;
  const copy = mapLeaves(value, '', (_, leaf) => {
    mentions ||= leaf === id;
    return leaf === id ? twin : leaf;
  });
  return mentions ? copy : undefined;
}

function withTwinItems(value: Json, id: string): Json {
  if (Array.isArray(value)) return [...value, ...value.flatMap((item: Json) => twinOf([item], id) ?? [])];
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, withTwinItems(field as Json, id)]));
}

/** One of the ids or actors that the callers in these moves name. */
export function chooseId(moves: readonly Move[], vocabulary: Vocabulary, random: Random): string | undefined {
  const ids = new Set<string>();
  for (const { step } of moves)
    if ('dispatch' in step)
      eachLeaf(step, '', (name, leaf) => typeof leaf === 'string' && vocabulary.about(name).isId && ids.add(leaf));
  return random.pick([...ids]);
}

/** A list that has the id gains an item for its twin. Any other command about it is followed by one about the twin. */
export function doubled(step: Step, id: string | undefined): [Step, Step?] {
  if (id === undefined || !('dispatch' in step) || step.input === undefined) return [step];
  const input = withTwinItems(step.input, id);
  if (JSON.stringify(input) !== JSON.stringify(step.input)) return [{ ...step, input }];
  const twin = twinOf(step, id);
  return twin ? [step, twin] : [step];
}
