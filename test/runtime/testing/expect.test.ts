import { describe, expect, test } from 'vitest';
import { type Expect, type Observed, unmet } from '../../../runtime/testing/expect/expectation.js';
import { comparable, mismatches } from '../../../runtime/testing/expect/match.js';

const AT = '2026-03-08T09:00:00.000Z';
const UUID = 'abcdef00-0000-4000-8000-000000000001';

describe('a matcher', () => {
  test.each([
    [{ a: { b: 1 } }, { a: { b: 1, c: 2 }, d: 3 }],
    [[{ a: 1 }], [{ a: 1, b: 2 }]],
    ['2026-03-08T10:00:00+01:00', AT],
    [UUID.toUpperCase(), UUID],
    [null, null],
  ])('%j matches %j', (matcher, value) => {
    expect(mismatches(matcher, value)).toEqual([]);
  });

  test.each([
    [{ a: [{ b: 1 }] }, { a: [{ b: 2 }] }, 'a[0].b'],
    [{ a: [1] }, { a: [1, 2] }, 'a'],
    [[1, 2], [2, 2], '[0]'],
    [{ a: null }, {}, 'a'],
    [{ a: '1' }, { a: 1 }, 'a'],
    [{ a: 'X' }, { a: 'x' }, 'a'],
    [{ constructor: {} }, {}, 'constructor'],
    [JSON.parse('{"__proto__":{}}'), {}, '__proto__'],
    ['2026-03-08T09:00:01Z', AT, ''],
    [{}, null, ''],
    [{}, [], ''],
  ])('%j does not match %j', (matcher, value, path) => {
    expect(mismatches(matcher, value).map((mismatch) => mismatch.path)).toEqual([path]);
  });

  test('has a diff without other fields or spellings, but with surplus items', () => {
    expect(
      comparable({ at: '2026-03-08T09:00:00Z', list: [{ a: 1 }] }, { at: AT, b: 1, list: [{ a: 2, b: 1 }, 7] }),
    ).toEqual([
      { at: AT, list: [{ a: 1 }] },
      { at: AT, list: [{ a: 2 }, 7] },
    ]);
  });
});

describe('an expect', () => {
  const accepted: Observed = {
    accepted: true,
    records: [
      { collection: 'loans', key: 'b/1', value: { status: 'open' } },
      { collection: 'loans', key: 'a', value: { status: 'open' } },
      { collection: 'holds', key: 'h', value: undefined },
    ],
    messages: [
      { kind: 'fact', type: 'Lent', payload: { id: 'a' } },
      { kind: 'fact', type: 'Noted', payload: { type: 'memo' } },
      { kind: 'command', type: 'Remind', payload: { id: 'a' } },
      { kind: 'timer', type: 'Flag', payload: { id: 'a' }, at: AT },
      { kind: 'timer', type: 'Ring', payload: { at: 'home' }, at: AT },
    ],
    result: { total: 3 },
  };
  const rejected: Observed = { accepted: false, code: 'too-late', params: { by: 2 } };
  const problems = (expected: Expect, observed = accepted) =>
    unmet(expected, observed).flatMap((each) => each.problems);

  test.each<Expect>([
    {},
    { emits: ['Lent', 'Noted'], sends: ['Remind'], schedules: ['Flag', 'Ring'] },
    { writes: ['loans/a', 'loans/b/1'], removes: ['holds/h'], records: { 'loans/b/1': { status: 'open' } } },
    { facts: [{ type: 'Lent', id: 'a' }, { type: 'Noted' }] },
    { facts: [{ $type: 'Lent' }, { $type: 'Noted', type: 'memo' }] },
    { emits: ['Lent', 'Noted'], facts: [{}, { type: 'memo' }] },
    { scheduled: [{ at: '2026-03-08T09:00:00Z' }, { $at: AT, at: 'home' }] },
    { sent: [{ type: 'Remind', id: 'a' }], result: { total: 3 } },
  ])('%j holds', (expected) => {
    expect(problems(expected)).toEqual([]);
  });

  test.each<[Expect, string]>([
    [{ emits: ['Noted', 'Lent'] }, 'it should emit Noted, Lent, but emitted Lent, Noted'],
    [{ sends: [] }, 'it should send nothing, but sent Remind'],
    [{ schedules: null }, 'it should schedule nothing, but scheduled Flag, Ring'],
    [{ writes: ['loans/a'] }, 'it should write loans/a, but wrote loans/a, loans/b/1'],
    [{ removes: ['loans/a'] }, 'it should remove loans/a, but removed holds/h'],
    [{ records: { 'holds/h': {} } }, 'it should write holds/h, but wrote loans/b/1, loans/a'],
    [{ records: { 'loans/a': { status: 'x' } } }, '`status` of the record loans/a should be "x", but is "open"'],
    [{ facts: [{ type: 'Lent' }] }, 'it should emit Lent, but emitted Lent, Noted'],
    [{ facts: [{}, { $type: 'Noted', type: 'Noted' }] }, '`type` of the fact Noted should be "Noted", but is "memo"'],
    [{ sent: [{ type: 'Flag' }] }, '`type` of the sent command Remind should be "Flag", but is "Remind"'],
    [{ scheduled: [{}, { at: AT }] }, `\`at\` of the timer Ring should be "${AT}", but is "home"`],
    [{ result: { tax: 0 } }, '`tax` of the result should be 0, but is absent'],
    [{ result: null }, 'the result should be null, but is {"total":3}'],
    [
      { rejects: 'too-late' },
      'it should reject with too-late, but it accepted, with effects: loans/b/1, loans/a, holds/h, Lent, Noted, Remind, Flag, Ring',
    ],
  ])('%j fails', (expected, problem) => {
    expect(problems(expected)).toEqual([problem]);
  });

  test('holds a rejection to its code and params', () => {
    expect(problems({ rejects: 'too-late', params: { by: 2 } }, rejected)).toEqual([]);
    expect(problems({ rejects: 'too-late', params: { by: 3 } }, rejected)).toEqual([
      '`by` of the params should be 3, but is 2',
    ]);
    expect(problems({ rejects: 'other' }, rejected)).toEqual([
      'it should reject with other, but it rejected with too-late {"by":2}',
    ]);
    expect(problems({ emits: [] }, rejected)).toEqual(['it should accept, but it rejected with too-late {"by":2}']);
  });
});
