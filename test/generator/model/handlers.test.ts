import { expect, test } from 'vitest';
import { capabilityOf } from '../../support/specs.js';

const capability = capabilityOf(`
retired: [OldFact, drafts]
owns:
  loans: { record: { status: string }, renamedFrom: borrowings }
emits:
  Listed:
  Matched: { type: string }
  Named: {}
sends:
  Remind:
  Sweep:
commands:
  Sweep:
    access: internal
    every: { cron: '0 3 * * *' }
    rejects: [listed, forbidden]
    emits: [Listed]
    allow: [ATLAS011]
    examples:
      - name: sweeps
        expect: { facts: [{ $type: Matched, type: Listed }, { type: Named }], sent: [{ type: Remind, id: l1 }] }
      - { name: waits, expect: { scheduled: [{ type: Sweep, at: 2026-03-08T09:00:00Z }] } }
      - { name: refuses, input: { __proto__: 1 }, expect: { rejects: invalid-input } }
      - { name: is busy, expect: { rejects: busy } }
tasks:
  Remind: { input: { id: string } }
  Report: { sends: [], attempts: 2, timeout: 1m30s, onFailure: Sweep }
upgrades:
  loans:
    - from: { done: int }
      examples: [{ name: first, value: { done: 1 }, expect: { done: true } }]
    - from: { done: boolean }
      examples: [{ name: second, value: { done: true }, expect: { status: returned } }]
`);
const [sweep] = capability.commands;
const [remind, report] = capability.tasks;

test("a handler's contract is its examples and its lists, without the runtime codes that examples expect", () => {
  expect(sweep).toMatchObject({
    rejects: ['busy', 'forbidden', 'listed'],
    emits: ['Listed', 'Matched', 'Named'],
    sends: ['Remind'],
    schedules: ['Sweep'],
    every: { cron: '0 3 * * *', zone: 'UTC' },
  });
  expect(sweep.listedRejects.map(({ code }) => code)).toEqual(['listed', 'forbidden']);
});

test('an input that is left out is an empty object, and a bare send takes the input of its own handler', () => {
  expect(sweep.input.shape).toEqual({ kind: 'object', fields: [] });
  expect(capability.sends.map(({ payload }) => payload)).toEqual([remind.input, sweep.input]);
});

test('an example keeps a field called __proto__ as a field', () => {
  expect(JSON.stringify(sweep.examples[2].data.input)).toBe('{"__proto__":1}');
});

test('tasks have defaults', () => {
  expect(remind).toMatchObject({ sends: ['Remind', 'Sweep'], attempts: 10, timeoutMs: 30_000 });
  expect(report).toMatchObject({ sends: [], attempts: 2, timeoutMs: 90_000, onFailure: 'Sweep' });
});

test('a collection keeps its history', () => {
  const [{ earlier, upgrades, renamedFrom }] = capability.collections;
  expect(earlier.map(({ shape }) => shape.fields[0].shape.kind)).toEqual(['int', 'boolean']);
  expect(upgrades.map(({ examples }) => examples[0].name)).toEqual(['first', 'second']);
  expect([renamedFrom, capability.retired]).toEqual(['borrowings', ['OldFact', 'drafts']]);
});
