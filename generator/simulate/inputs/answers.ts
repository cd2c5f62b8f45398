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
import { anotherText, type Given, type TaskGiven } from '../../../runtime/tools-entry.js';
import { fieldOf } from '../../model/shapes/inspect.js';
import { Random } from '../random.js';
import type { Ending, Sending } from '../task-endings.js';
import { Chooser, type InputSources, NewIdOdds } from './choose.js';
import type { Corpus } from './corpus.js';
import { draft } from './draft.js';
import { eachLeaf, type Leaf, mapLeaves } from './leaves.js';
import { Pools } from './pools.js';

const TRIES = 10;

function accepts(scoped: ScopedShape, value: unknown): boolean {
  return parse(scoped, value, 'refuse').ok;
}

/** Sets each field to what the task's code gives it, or else to the field of that name in the task's input or state. */
function withKnown(payload: Fields, { payload: scoped, fields }: Sending, { input, state }: Given): Fields {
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

function valuesAt(value: unknown, [step, ...rest]: readonly string[]): unknown[] {
  if (step === undefined) return [value];
  if (typeof value !== 'object' || value === null) return [];
  return (step === '*' ? Object.values(value) : [own(value as Fields, step)]).flatMap((part) => valuesAt(part, rest));
}

/** Adds the sensitive values that the task's code is seen to copy. No other is used, since a guess would raise an alarm. */
function withSecrets(payload: Fields, { payload: scoped, copied }: Sending, given: TaskGiven): Fields {
  for (const { field, path } of copied) {
    const open = valuesAt(given.open, path);
    for (const [at, value] of valuesAt(given, path).entries()) {
      if (JSON.stringify(value) === JSON.stringify(open[at])) continue;
      const entries = field === undefined ? Object.entries(isObject(value) ? value : {}) : [[field, value] as const];
      for (const [name, part] of entries) {
        const shape = fieldOf(scoped, name)?.shape;
        const forms = [part, [part], JSON.stringify(part)];
        const fitting = shape && forms.find((form) => accepts({ ...scoped, shape }, form));
        if (fitting !== undefined) put(payload, name, plain(fitting));
      }
    }
  }
  return payload;
}

/** A value that is drafted from the examples may equal a sensitive one, and would then look like a leak. */
function withoutSecrets<T>(drafted: T, { input, state, open }: TaskGiven): T {
  const secrets = new Set<Leaf>();
  eachLeaf([input, state], '', (_, leaf) => void secrets.add(leaf));
  eachLeaf([open.input, open.state], '', (_, leaf) => void secrets.delete(leaf));
  const another = (leaf: Leaf): Leaf => (typeof leaf === 'number' ? leaf + 1 : anotherText(leaf));
  return mapLeaves(drafted, '', (_, leaf) => (secrets.has(leaf) ? another(leaf) : leaf));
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
  eachLeaf([given.open.state, given.open.input], '', (name, leaf) => void fields.set(name, leaf));
  return ending.flatMap((sending) => {
    for (let tries = 0; tries < TRIES; tries++) {
      const chooser = Object.assign(new Chooser(sources, sending.type, 'task', now), {
        focus: { fields },
        number: seed,
      });
      const made = draft(sending.payload, chooser);
      const changed = withoutSecrets(made, given);
      const drafted = accepts(sending.payload, changed) ? changed : made;
      const payload = isObject(drafted) && withSecrets(withKnown(drafted, sending, given.open), sending, given);
      if (payload && accepts(sending.payload, payload))
        return [{ [Object.hasOwn(payload, 'type') ? '$type' : 'type']: sending.type, ...payload } as JsonFields];
    }
    return [];
  });
}
