import {
  type Fields,
  isObject,
  type JsonFields,
  own,
  parse,
  plain,
  put,
  type ScopedShape,
} from '../../../runtime/spec-entry.js';
import type { TaskGiven } from '../../../runtime/tools-entry.js';
import { fieldOf } from '../../model/shapes/inspect.js';
import { Random } from '../random.js';
import type { Ending, Sending } from '../task-endings.js';
import { Chooser, type InputSources, NewIdOdds } from './choose.js';
import type { Corpus } from './corpus.js';
import { draft } from './draft.js';
import { eachLeaf, type Leaf } from './leaves.js';
import { Pools } from './pools.js';

const TRIES = 10;

function accepts(scoped: ScopedShape, value: unknown): boolean {
  return parse(scoped, value, 'refuse').ok;
}

/** Sets each field to what the task's code gives it, or else to the field of that name in the task's input or state. */
function withKnown(payload: Fields, { payload: scoped, fields }: Sending, { input, state }: TaskGiven): Fields {
  const holders = [input, ...Object.values(state)].filter(isObject);
  const names = new Set([...Object.keys(payload), ...fields.keys(), ...Object.keys(holders[0] ?? {})]);
  for (const name of names) {
    const field = fieldOf(scoped, name);
    const source = fields.get(name);
    const from = source && 'copies' in source ? [source.copies, name] : [name];
    const values =
      source && 'constant' in source
        ? [source.constant]
        : from.flatMap((each) => holders.map((holder) => own(holder, each)));
    const value =
      field && values.find((each) => each !== undefined && accepts({ ...scoped, shape: field.shape }, each));
    if (value !== undefined) put(payload, name, plain(value));
  }
  return payload;
}

/** Drafts what a task sends. It uses only the task's input and state, so it stays consistent when a story shrinks. */
export function draftSends(corpus: Corpus, ending: Ending, given: TaskGiven, seed: number, now: number): JsonFields[] {
  const sources: InputSources = {
    corpus,
    pools: new Pools(corpus.fieldKinds),
    newIdOdds: new NewIdOdds(),
    random: new Random(seed),
  };
  const fields = new Map<string, Leaf>();
  eachLeaf([given.state, given.input], '', (name, leaf) => void fields.set(name, leaf));
  return ending.flatMap((sending) => {
    for (let tries = 0; tries < TRIES; tries++) {
      const chooser = Object.assign(new Chooser(sources, sending.type, 'task', now), {
        focus: { fields },
        number: seed,
      });
      const drafted = draft(sending.payload, chooser);
      const payload = isObject(drafted) && withKnown(drafted, sending, given);
      if (payload && accepts(sending.payload, payload))
        return [{ [Object.hasOwn(payload, 'type') ? '$type' : 'type']: sending.type, ...payload } as JsonFields];
    }
    return [];
  });
}
