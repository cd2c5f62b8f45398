// The `expect` of an example or of a scenario's step.

import type { ScopedShape } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import type { Span } from '../../diagnostics/diagnostic.js';
import type { Findings } from '../../diagnostics/findings.js';
import { listOf, quote } from '../../diagnostics/wording.js';
import { type Entry, isNull, type Named, type YamlNode } from '../../load/nodes.js';
import { readEntries, readName, readNames, wrongValue } from '../../load/readers.js';
import { Block } from '../block.js';
import { EXPECT } from '../language/examples.js';
import { namesOf } from '../language/key.js';
import { checkRejectionCode } from '../names.js';
import { orNull } from '../shapes/inspect.js';
import { checkFreeValue, checkMatcher } from '../values.js';
import { type Effect, readMessages } from './messages.js';

export type ExpectingKind = keyof typeof EXPECT;
type ExpectKey = keyof typeof EXPECT.command | keyof typeof EXPECT.projection;

export interface ExpectScope {
  readonly findings: Findings;
  readonly kind: ExpectingKind;
  /** The handler's `output`, or the view's row. */
  readonly output?: ScopedShape | undefined;
  /** These look up the capability's own collections and messages. The caller reports the names that they lack. */
  record(collection: string): ScopedShape | undefined;
  payload(effect: Effect, type: string): ScopedShape | undefined;
}

export interface Expectation extends Readonly<Record<Effect, readonly Named[]>> {
  /** Absent when the `expect` has a mistake that hides which it means. */
  readonly outcome?: 'accepts' | 'rejects' | undefined;
  readonly code?: Named | undefined;
  /** The collections that it writes to or removes from. */
  readonly collections: readonly Named[];
}

function misplacedFor(kind: ExpectingKind): Record<string, string> {
  const help = {
    command: '`row` is for projections. Match what is written with `records`.',
    reaction: 'A reaction has effects, and no result or row.',
    query: 'A query has no effects: match its answer with `result`.',
    projection: 'A projection gives a row: write `expect: { row: { … } }`, or `row: null` for none.',
  }[kind];
  const accepted = 'Any key but `rejects` and `params` expects an acceptance; `emits: []` is the least.';
  const keys = namesOf({ ...EXPECT.command, ...EXPECT.projection });
  return { ...Object.fromEntries(keys.map((key) => [key, help])), ok: accepted, accepts: accepted, accepted };
}

const MISPLACED = new Map(namesOf(EXPECT).map((kind) => [kind, misplacedFor(kind)]));

/** The collection of `collection/key`. */
export function readRecordName(findings: Findings, { name, at }: Named): Named | undefined {
  const slash = name.indexOf('/');
  if (slash > 0) return { name: name.slice(0, slash), at };
  const message = `${quote(name)} does not name a record`;
  return findings.report(rules.badExpectation, at, {
    message,
    help: 'Write the collection, a slash and the key: `loans/l1`.',
  });
}

function readRecords(scope: ExpectScope, node: YamlNode | undefined): Named[] {
  const { findings } = scope;
  return readEntries(findings, node, '`records`').flatMap(({ key, at, value }) => {
    const collection = readRecordName(findings, { name: key, at });
    const shape = collection && scope.record(collection.name);
    if (isNull(value))
      wrongValue(findings, value, quote(key), 'a matcher', `For a removal, write ${quote(`removes: [${key}]`)}.`);
    else if (shape) checkMatcher(findings, { key, at, value }, shape);
    return collection ?? [];
  });
}

function checkAnswer({ findings, output }: ExpectScope, answer: Entry): void {
  const { key, at, value } = answer;
  if (output) checkMatcher(findings, answer, key === 'row' ? orNull(output) : output);
  else if (!isNull(value)) {
    const help = 'Declare its `output`, or remove `result`.';
    findings.report(rules.badExpectation, at, { message: 'this command has no `output`, so it gives no result', help });
  }
}

function readOutcome(
  findings: Findings,
  block: Block<ExpectKey>,
  at: Span,
  kind: ExpectingKind,
): Expectation['outcome'] {
  const [rejects, params] = [block.entry('rejects'), block.entry('params')];
  const accepting = block.all().find((entry) => entry !== rejects && entry !== params);
  if (rejects && accepting) {
    const message = `${quote(accepting.key)} expects an acceptance, but \`rejects\` a rejection`;
    const help = 'A rejection has no effects and no result. Remove one of the two.';
    return findings.report(rules.badExpectation, accepting.at, { message, help });
  }
  if (rejects) return 'rejects';
  if (!block.whole) return undefined;
  if (params) {
    const message = '`params` belongs to a rejection, but there is no `rejects`';
    return findings.report(rules.badExpectation, params.at, { message, help: 'Add `rejects:` with the code.' });
  }
  if (accepting) return 'accepts';
  const choices = Object.keys(EXPECT[kind]).filter((key) => key !== 'params');
  const message = 'this `expect` is empty, so the example would check nothing';
  return findings.report(rules.badExpectation, at, { message, help: `Give one of ${listOf(choices, 'or')}.` });
}

export function readExpect(scope: ExpectScope, { at, value }: Entry): Expectation {
  const { findings, kind } = scope;
  const form = { owner: `the \`expect\` of a ${kind}`, at, keys: EXPECT[kind], misplaced: MISPLACED.get(kind) };
  const block = new Block<ExpectKey>(findings, value, form);
  const [rejects, params] = [block.get('rejects'), block.get('params')];
  const answer = block.entry('result') ?? block.entry('row');
  const code =
    rejects?.kind === 'list'
      ? wrongValue(findings, rejects, '`rejects` in an example', 'one code', 'Remove the brackets.')
      : readName(findings, rejects, '`rejects`');
  if (code) checkRejectionCode(findings, code);
  for (const entry of readEntries(findings, params, '`params`')) checkFreeValue(findings, entry.value);
  if (answer) checkAnswer(scope, answer);
  const changed = [
    ...readNames(findings, block.get('writes'), '`writes`'),
    ...readNames(findings, block.get('removes'), '`removes`'),
  ];
  return {
    outcome: readOutcome(findings, block, at, kind),
    code,
    emits: readMessages(scope, 'emits', block.get('emits'), block.entry('facts')),
    sends: readMessages(scope, 'sends', block.get('sends'), block.entry('sent')),
    schedules: readMessages(scope, 'schedules', block.get('schedules'), block.entry('scheduled')),
    collections: [
      ...changed.flatMap((record) => readRecordName(findings, record) ?? []),
      ...readRecords(scope, block.get('records')),
    ],
  };
}
