import { describe, expect, test } from 'vitest';
import { examplesOf } from '../../../runtime/testing/examples/index.js';
import { registryOf } from '../../support/registry.js';

const SPEC = `
capability: club
owns:
  members:
    record: { name: string, pin?: sensitive string, visits: { $type: int, $default: 0 } }
    indexes: [[name]]
emits:
  Noted: { text: string, tags?: { $map: int } }
  Met: { ids: [string] }
commands:
  Act:
    access: { roles: [staff] }
    input: { id?: string, others?: [string], secret?: sensitive string }
    output: json
    reads:
      member: { from: members, key: input.id }
      others: { from: members, key: input.others }
    rejects: [refused]
    emits: [Noted]
    examples: [{ name: any, expect: { emits: [] } }]
reactions:
  Noted:
    needs: { text: string }
    reads: { member: { from: members, key: fact.text, shape: { name: string } } }
    rejects: [refused]
views:
  meetings:
    row: { id: string, at: instant, times: int }
    key: id
    on:
      Met: { needs: { ids: [string] }, key: fact.ids }
queries:
  List:
    access: public
    input: {}
    output: json
    reads:
      page: { from: members, order: [name], limit: 10, count: true }
      members: { from: members, key: state.page.keys }
upgrades:
  members:
    - from: { first: string }
    - from: { title: string }
`;

const { capabilities } = registryOf({ spec: SPEC });
const club = (handlers, actor?) => examplesOf({ ...capabilities[0], handlers }, { spec: 'specs/club.yaml', actor });
const act = (Act, example, actor?) => () => club({ commands: { Act } }, actor).command('Act')('shows it', example);
const echo = (context, d) => d.accept({ result: context });

function failureOf(run) {
  try {
    run();
  } catch (error) {
    return error;
  }
  throw new Error('The example passed.');
}

describe('a command', () => {
  test('runs as SYSTEM, on the first day of 2026, with null for what state leaves out', () => {
    const state = { member: null, others: { a: null, b: { name: 'B', visits: 0 } } };
    const result = { actor: { id: 'system', roles: ['system'] }, now: '2026-01-01T00:00:00.000Z', state };
    const example = { input: { id: 'x', others: ['a', 'b'] }, state: { others: { b: { name: 'B' } } } };
    expect(act(echo, { ...example, expect: { result } })).not.toThrow();
  });

  test('sees `now` in canonical form, and numbered ids', () => {
    const seen = [];
    const handler = ({ now }, d) => d.accept({ result: seen.push(now, d.id(), d.id()) });
    act(handler, { now: '2026-03-01T10:00:00+01:00', expect: { emits: [] } })();
    expect(seen).toEqual([
      '2026-03-01T09:00:00.000Z',
      '00000000-0000-4000-8000-000000000001',
      '00000000-0000-4000-8000-000000000002',
    ]);
  });

  test('sees the extra fields of its actor', () => {
    const actor = { id: 'a', roles: ['staff'], tenant: 't1' };
    const shape = { kind: 'object', fields: [{ name: 'tenant', shape: { kind: 'string' }, optional: true }] };
    expect(act(echo, { actor, expect: { result: { actor } } }, { shape, named: {} })).not.toThrow();
  });

  test.each([
    ['unauthenticated', { actor: null, input: { id: 1 } }],
    ['forbidden', { actor: { id: 'a', roles: [] }, input: { id: 1 }, state: { member: { name: 'A' } } }],
    ['invalid-input', { actor: { id: 'a', roles: ['staff'] }, input: { id: 1 } }],
  ])('can be shown to answer %s', (rejects, given) => {
    expect(act(echo, { ...given, expect: { rejects } })).not.toThrow();
    expect(act(echo, { ...given, expect: { emits: [] } })).toThrow(`the runtime answered ${rejects}`);
  });

  test('cannot change the data of its example', () => {
    const example = { input: { id: 'a' }, state: { member: { name: 'A' } }, expect: { emits: [] } };
    act(({ state }, d) => d.accept({ result: Object.assign(state.member, { name: 'B' }) }), example)();
    expect(example.state.member.name).toBe('A');
  });

  test.each([
    [{ input: { others: ['a'] }, state: { others: { b: { name: 'B' } } } }, 'under "b", but the read asks for "a"'],
    [{ state: { others: { constructor: { name: 'B' } } } }, 'under "constructor", but the read asks for nothing'],
    [{ state: { member: { name: 'A' } } }, "state.member gives a record, but the read's key is null"],
  ])('fails on a record that no read asks for', (given, message) => {
    expect(act((_, d) => d.reject('refused'), { ...given, expect: { rejects: 'refused' } })).toThrow(message);
  });
});

describe('a failure', () => {
  test('names the spec, the handler and the example, and carries a diff', () => {
    const error = failureOf(act((_, d) => d.accept({ result: { a: 1, b: 2 } }), { expect: { result: { a: 2 } } }));
    expect(error.message).toBe(
      'specs/club.yaml: the command Act fails its example "shows it"\n  - `a` of the result should be 2, but is 1',
    );
    expect([error.expected, error.actual]).toEqual([{ result: { a: 2 } }, { result: { a: 1 } }]);
    expect(error.stack.split('\n').find((line) => line.startsWith('    at '))).toContain('examples.test.ts');
  });

  test('says what the example left unsaid when the outcome is another', () => {
    const { message } = failureOf(act((_, d) => d.reject('refused'), { input: { id: 'a' }, expect: { emits: [] } }));
    expect(message).toContain('has no record for member, so the handler got null');
    expect(message).toContain('names no actor, so it ran as SYSTEM');
  });

  test('leaves that out when the mistake is in an effect', () => {
    const { message } = failureOf(act((_, d) => d.accept({}), { input: { id: 'a' }, expect: { emits: [] } }));
    expect(message).toMatch(/Act declares an `output`, but gave no result$/);
  });

  test('has what the handler threw as its cause', () => {
    const thrown = new TypeError('oops');
    const handler = () => {
      throw thrown;
    };
    const error = failureOf(act(handler, { expect: { emits: [] } }));
    expect(error.message).toContain('Act threw: oops');
    expect(error.cause).toBe(thrown);
  });

  test.each([
    [() => undefined, 'returned no decision'],
    [async (_, d) => d.reject('refused'), 'must be synchronous'],
    [undefined, 'Act is missing from its module'],
    [(_, d) => d.reject('other'), 'add `rejects: [other]`'],
    [(_, d) => d.accept({ write: [d.write('loans', 'a', {})] }), 'which club does not own'],
    [(_, d) => d.accept({ emit: [d.fact('Noted', { text: 1 })] }), 'text must be a string'],
  ])("gives the runtime's own reason", (handler, reason) => {
    expect(act(handler, { expect: { emits: [] } })).toThrow(reason);
  });

  test('tells a stale test file to generate again', () => {
    expect(() => club({}).query('Gone')('any', { expect: {} })).toThrow('run `atlas generate`');
  });
});

describe('a sensitive value', () => {
  const noting = (payloadOf, given) =>
    act(
      ({ input, state }, d) =>
        d.accept({ emit: [d.fact('Noted', payloadOf(input.secret ?? state.member.pin))], result: 1 }),
      { ...given, expect: { emits: ['Noted'] } },
    );

  test.each([
    ['ada@example.com', (secret) => ({ text: `mail ${secret.toUpperCase()} now` })],
    ['ada@example.com', (secret) => ({ text: `/u?to=${encodeURIComponent(secret)}` })],
    ['ada@example.com', (secret) => ({ text: btoa(secret) })],
    ['ada@example.com', (secret) => ({ text: '', tags: { [secret]: 1 } })],
    ['4711', (secret) => ({ text: `the pin is ${secret}.` })],
    ['4711', (secret) => ({ text: '', tags: { pin: Number(secret) } })],
    ['7', (secret) => ({ text: secret })],
  ])('%s fails the example in %s', (secret, payload) => {
    const message = 'of the fact Noted holds the sensitive value of ';
    expect(noting(payload, { input: { secret } })).toThrow(`${message}\`input.secret\` of Act`);
    expect(noting(payload, { input: { id: 'a' }, state: { member: { name: 'A', pin: secret } } })).toThrow(
      `${message}\`state.member.pin\` of Act`,
    );
  });

  test('fails the example in an unmarked result', () => {
    const example = { input: { secret: 'hunter2' }, expect: { emits: [] } };
    expect(act(({ input }, d) => d.accept({ result: input.secret }), example)).toThrow('the output of Act holds');
  });

  test.each([
    ['1', '1'],
    ['Ann', 'Announcement'],
    ['Charlie', 'charlie'],
    ['pending', 'pending'],
    ['2026', '2026-01-01T00:00:00.000Z'],
    ['0000', '00000000-0000-4000-8000-000000000001'],
    ['text', 'only the name of a field'],
  ])('%s raises no alarm at %s', (secret, text) => {
    expect(noting(() => ({ text }), { input: { secret } })).not.toThrow();
  });

  test('raises no alarm where a part of it is shown, even if the part is all of a short one', () => {
    expect(noting((secret) => ({ text: secret.slice(-4) }), { input: { secret: '4242' } })).not.toThrow();
  });

  test('that the handler makes is told from an id in the state that happens to equal it', () => {
    const Act = ({ state: { member } }, d) =>
      d.accept({ write: [d.write('members', 'a', { ...member, pin: d.id() })], result: member.name });
    const state = { member: { name: '00000000-0000-4000-8000-000000000001' } };
    expect(act(Act, { input: { id: 'a' }, state, expect: { emits: [] } })).not.toThrow();
  });

  test('that the caller also gave openly raises no alarm', () => {
    const secret = 'ada@example.com';
    expect(noting((text) => ({ text }), { input: { secret, id: secret } })).not.toThrow();
    expect(noting((text) => ({ text }), { input: { secret }, actor: { id: secret, roles: ['staff'] } })).not.toThrow();
  });
});

test('a reaction gets only what it needs of the fact, and what it declares of a record', () => {
  const seen = [];
  const Noted = ({ fact, state, actor }, d) => seen.push(fact, state, actor.id) && d.accept();
  const example = {
    fact: { text: 'a', tags: {} },
    state: { member: { name: 'A', visits: 2 } },
    expect: { writes: [] },
  };
  club({ reactions: { Noted } }).reaction('Noted')('any', example);
  expect(seen).toEqual([{ text: 'a' }, { member: { name: 'A' } }, 'system']);
});

test.each([
  [undefined, { page: { items: [], keys: [], next: null, count: 0 }, members: {} }],
  [
    { page: { items: [{ name: 'A' }], keys: ['a'], next: 'more' } },
    { page: { items: [{ name: 'A', visits: 0 }], keys: ['a'], next: 'more', count: 1 }, members: { a: null } },
  ],
])('a query sees a whole page, from %j', (state, whole) => {
  let seen;
  const List = (context, d) => {
    seen = context.state;
    return d.answer(1);
  };
  club({ queries: { List } }).query('List')('any', { state, expect: { result: 1 } });
  expect(seen).toEqual(whole);
});

describe('a projection', () => {
  const count = ({ key, at, row }) => ({ id: key, at, times: (row?.times ?? 0) + 1 });
  const met = (Met, example) => () =>
    club({ views: { meetings: { Met } } }).projection('meetings', 'Met')('any', {
      fact: { ids: ['a', 'b'] },
      ...example,
    });
  const row = { id: 'b', at: '2025-01-01T00:00:00Z', times: 4 };

  test.each([
    [{}, { id: 'a', times: 1, at: '2026-01-01T00:00:00Z' }],
    [
      { row, at: '2026-05-01T00:00:00Z' },
      { id: 'b', times: 5, at: '2026-05-01T00:00:00Z' },
    ],
    [
      { key: 'b', now: '2026-05-01T00:00:00Z' },
      { times: 1, at: '2026-05-01T00:00:00Z' },
    ],
    [{}, { id: 'b' }],
    [{ fact: { ids: [] } }, null],
  ])('from %j gives %j', (given, expected) => {
    expect(met(count, { ...given, expect: { row: expected } })).not.toThrow();
  });

  test('fails on a wrong, missing, ill-shaped or unrelated row', () => {
    expect(met(count, { expect: { row: null } })).toThrow('the projection of Met into meetings fails');
    expect(met(() => null, { expect: { row: { times: 1 } } })).toThrow('the row should be {"times":1}, but is null');
    expect(met(() => ({ id: 'a' }), { expect: { row: {} } })).toThrow('does not have its declared shape');
    expect(met(() => null, { row: { ...row, id: 'z' }, expect: { row: null } })).toThrow(
      'but the fact concerns "a", "b"',
    );
  });
});

test('an upgrade takes one step, to a valid value of the next version', () => {
  const members = [({ first }) => ({ title: first }), ({ title }) => (title ? { name: title } : {})];
  const upgrade = (version, value, expected) => () =>
    club({ upgrades: { members } }).upgrade('members', version)('any', { value, expect: expected });
  expect(upgrade(1, { first: 'A' }, { title: 'A' })).not.toThrow();
  expect(upgrade(2, { title: 'A' }, { name: 'A', visits: 0 })).not.toThrow();
  expect(upgrade(2, { title: 'A' }, { name: 'B' })).toThrow('`name` of the upgraded value should be "B", but is "A"');
  expect(upgrade(2, { title: '' }, { visits: 0 })).toThrow('is not a valid version 3');
});
