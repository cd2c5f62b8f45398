// Compares the `expect` of an example, or of a scenario's step, with what a handler did.
import type { MessageEffect, RecordEffect } from '../../decide/effects.js';
import { type Fields, isObject } from '../../support/objects.js';
import { comparable, describeMismatch, listed, mismatches, shown } from './match.js';

type Names = readonly string[] | null;
type Matchers = readonly Readonly<Fields>[] | null;

/** As written in a spec, where a key with nothing after it is null. */
export interface Expect {
  readonly rejects?: string;
  readonly params?: Readonly<Fields> | null;
  readonly emits?: Names;
  readonly sends?: Names;
  readonly schedules?: Names;
  readonly writes?: Names;
  readonly removes?: Names;
  readonly facts?: Matchers;
  readonly sent?: Matchers;
  readonly scheduled?: Matchers;
  readonly records?: Readonly<Fields> | null;
  readonly result?: unknown;
  readonly row?: unknown;
}

export type ObservedMessage = Pick<MessageEffect, 'kind' | 'type' | 'payload' | 'at' | 'tenant'>;

export interface Rejection {
  readonly accepted: false;
  readonly code: string;
  readonly params: unknown;
  /** The runtime's explanation of one of its own codes. */
  readonly reason?: string | undefined;
}

export interface Acceptance {
  readonly accepted: true;
  readonly records: readonly RecordEffect[];
  readonly messages: readonly ObservedMessage[];
  readonly result?: unknown;
  readonly row?: unknown;
}

export type Observed = Acceptance | Rejection;

export interface Unmet {
  /** The key of `expect`. */
  readonly key: string;
  readonly problems: readonly string[];
  /** The two sides of the diff; both undefined where a diff would add nothing. */
  readonly expected: unknown;
  readonly actual: unknown;
}

const MESSAGES = [
  { kind: 'fact', types: 'emits', matchers: 'facts', verb: 'emit', past: 'emitted', noun: 'the fact' },
  { kind: 'command', types: 'sends', matchers: 'sent', verb: 'send', past: 'sent', noun: 'the sent command' },
  { kind: 'timer', types: 'schedules', matchers: 'scheduled', verb: 'schedule', past: 'scheduled', noun: 'the timer' },
] as const;

type MessageWords = (typeof MESSAGES)[number];

function unmetIf(key: string, problems: readonly string[], matcher: unknown, value: unknown): Unmet[] {
  if (problems.length === 0) return [];
  const [expected, actual] = comparable(matcher, value);
  return [{ key, problems, expected, actual }];
}

function problemsOf(subject: string, matcher: unknown, value: unknown): string[] {
  return mismatches(matcher, value).map((mismatch) => describeMismatch(subject, mismatch));
}

/** Compares one value, such as a result or a record, with its matcher. */
export function unmetValue(key: string, matcher: unknown, value: unknown, subject = `the ${key}`): Unmet[] {
  return unmetIf(key, problemsOf(subject, matcher, value), matcher, value);
}

function unmetNames(key: string, verbs: readonly [string, string], expected: Names, actual: string[]): Unmet[] {
  const names = expected ?? [];
  if (names.length === actual.length && names.every((name, at) => name === actual[at])) return [];
  const problem = `it should ${verbs[0]} ${listed(names)}, but ${verbs[1]} ${listed(actual)}`;
  return [{ key, problems: [problem], expected: names, actual }];
}

/** The payload plus the message's `type` and `at`. These become `$type` and `$at` where a field has the same name, and its tenant is `$tenant`. */
function flatten({ type, payload, at, tenant }: ObservedMessage, matcher: Readonly<Fields> = {}): Fields {
  const fields = isObject(payload) ? payload : {};
  const typeIsField = '$type' in matcher || (Object.hasOwn(fields, 'type') && matcher.type !== type);
  const atIsField = '$at' in matcher || Object.hasOwn(fields, 'at');
  return {
    ...fields,
    [typeIsField ? '$type' : 'type']: type,
    ...(at && { [atIsField ? '$at' : 'at']: at }),
    ...(tenant && { $tenant: tenant }),
  };
}

function unmetMessages(words: MessageWords, expect: Expect, all: readonly ObservedMessage[]): Unmet[] {
  const messages = all.filter(({ kind }) => kind === words.kind);
  const types = messages.map(({ type }) => type);
  const [names, given] = [expect[words.types], expect[words.matchers]];
  const byName = names === undefined ? [] : unmetNames(words.types, [words.verb, words.past], names, types);
  if (given === undefined) return byName;
  const matchers = given ?? [];
  const flat = messages.map((message, at) => flatten(message, matchers[at]));
  const wanted = matchers.map((matcher) => String(matcher.$type ?? matcher.type ?? 'one of any type'));
  const problems =
    matchers.length === messages.length
      ? matchers.flatMap((matcher, at) => problemsOf(`${words.noun} ${types[at]}`, matcher, flat[at]))
      : [`it should ${words.verb} ${listed(wanted)}, but ${words.past} ${listed(types)}`];
  return [...byName, ...unmetIf(words.matchers, problems, matchers, flat)];
}

function unmetRecords({ writes, removes, records: matchers }: Expect, records: readonly RecordEffect[]): Unmet[] {
  const changes = records.map(({ collection, key, value }) => [`${collection}/${key}`, value] as const);
  const written = new Map<string, unknown>(changes.filter(([, value]) => value !== undefined));
  const removed = changes.map(([name]) => name).filter((name) => !written.has(name));
  const sorted = (names: Iterable<string> | null): string[] => [...new Set(names)].sort();
  const problems = Object.entries(matchers ?? {}).flatMap(([name, matcher]) =>
    written.has(name)
      ? problemsOf(`the record ${name}`, matcher, written.get(name))
      : [`it should write ${name}, but wrote ${listed([...written.keys()])}`],
  );
  return [
    ...(writes === undefined ? [] : unmetNames('writes', ['write', 'wrote'], sorted(writes), sorted(written.keys()))),
    ...(removes === undefined ? [] : unmetNames('removes', ['remove', 'removed'], sorted(removes), sorted(removed))),
    ...unmetIf('records', problems, matchers, Object.fromEntries(written)),
  ];
}

function describeOutcome(observed: Observed): string {
  if (observed.accepted) {
    const records = observed.records.map(({ collection, key }) => `${collection}/${key}`);
    const effects = [...records, ...observed.messages.map(({ type }) => type)];
    return effects.length > 0 ? `it accepted, with effects: ${listed(effects)}` : 'it accepted';
  }
  const { code, params, reason } = observed;
  if (reason) return `the runtime answered ${code}:\n    ${reason}`;
  return `it rejected with ${code}${isObject(params) && Object.keys(params).length > 0 ? ` ${shown(params)}` : ''}`;
}

/** Empty when all of `expect` holds. Without `rejects` it expects an acceptance. */
export function unmet(expect: Expect, observed: Observed): Unmet[] {
  const code = observed.accepted ? undefined : observed.code;
  if (code !== expect.rejects) {
    const wanted = expect.rejects === undefined ? 'accept' : `reject with ${expect.rejects}`;
    const problems = [`it should ${wanted}, but ${describeOutcome(observed)}`];
    return [{ key: 'outcome', problems, expected: expect.rejects ?? 'accepted', actual: code ?? 'accepted' }];
  }
  if (!observed.accepted) return unmetValue('params', expect.params ?? {}, observed.params);
  return [
    ...unmetRecords(expect, observed.records),
    ...MESSAGES.flatMap((words) => unmetMessages(words, expect, observed.messages)),
    ...(expect.result === undefined ? [] : unmetValue('result', expect.result, observed.result ?? null)),
    ...(expect.row === undefined ? [] : unmetValue('row', expect.row, observed.row ?? null)),
  ];
}

export interface FailureDetails {
  /** What the user's code threw, so that its own stack is shown. */
  readonly cause?: unknown;
  readonly footer?: string | undefined;
}

/** Test runners print a diff of an error's `expected` and `actual`. */
export class ExpectationError extends Error {
  override readonly name: string = 'ExpectationError';
  readonly expected: unknown;
  readonly actual: unknown;

  constructor(heading: string, unmet: readonly Unmet[], { cause, footer }: FailureDetails = {}) {
    const problems = new Set(unmet.flatMap((each) => each.problems));
    const lines = [heading, ...[...problems].map((problem) => `  - ${problem}`), ...(footer ? [footer] : [])];
    super(lines.join('\n'), cause === undefined ? undefined : { cause });
    const compared = unmet.filter(({ expected, actual }) => expected !== undefined || actual !== undefined);
    if (compared.length === 0) return;
    this.expected = Object.fromEntries(compared.map(({ key, expected }) => [key, expected]));
    this.actual = Object.fromEntries(compared.map(({ key, actual }) => [key, actual]));
  }
}
