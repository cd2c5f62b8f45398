import { describe, expect, test } from 'vitest';
import { readScenarios } from '../../../generator/scenarios/read.js';
import { time } from '../../../runtime/index.js';
import { runScenario } from '../../../runtime/testing/scenarios/run.js';
import { registryOf } from '../../support/registry.js';
import { systemOf } from '../../support/specs.js';

const ok = (input, effects) => `allow: [ATLAS009], examples: [{ name: ok, input: ${input}, expect: { ${effects} } }]`;
const log = '{ log: { from: logs, key: { const: all } } }';
const alarms = `capability: alarms
owns: { alarms: { record: { label: string } }, logs: { record: { lines: [string] } } }
emits: { Armed: { label: string } }
sends: { Note: , Call: , Page: , Split: }
commands:
  Arm: { access: user, input: { label: string, hours: int }, output: { id: uuid }, rejects: [too-soon], ${ok('{ label: a, hours: 1 }', 'emits: [Armed], schedules: [Note]')} }
  Note: { access: internal, input: { label: string }, reads: ${log}, ${ok('{ label: a }', 'emits: []')} }
  Noon: { access: internal, input: {}, every: { cron: '0 12 * * *' }, reads: ${log}, ${ok('{}', 'emits: []')} }
  Ring: { access: user, input: { label: string }, ${ok('{ label: a }', 'sends: [Call, Page]')} }
  Split: { access: internal, input: {}, ${ok('{}', 'sends: [Split]')} }
tasks:
  Call: { input: { label: string }, reads: ${log}, attempts: 2, onFailure: Note, sends: [Note] }
  Page: { input: { label: string }, sends: [] }`;
const copies = `capability: copies
owns: { copies: { record: { label: string } } }
reactions: { Armed: { needs: { label: string }, overwrites: [copies] } }`;

const note = (label, { state, now }, d) =>
  d.accept({
    write: [d.write('logs', 'all', { lines: [...(state.log?.lines ?? []), `${label} ${now.slice(8, 16)}`] })],
  });
const registry = registryOf(
  {
    spec: alarms,
    handlers: {
      commands: {
        Arm({ input: { label, hours }, now }, d) {
          if (hours < 0) return d.reject('too-soon', { hours });
          if (hours > 99) throw new Error('too long');
          const id = d.id();
          const schedule = [d.schedule('Note', { label }, time.add(now, hours * 3_600_000))];
          return d.accept({
            write: [d.write('alarms', id, { label })],
            emit: [d.fact('Armed', { label })],
            schedule,
            result: { id },
          });
        },
        Note: (context, d) => note(context.input.label, context, d),
        Noon: (context, d) => note('noon', context, d),
        Ring: ({ input }, d) => d.accept({ send: [d.send('Call', input), d.send('Page', input)] }),
        Split: (_, d) => d.accept({ send: [d.send('Split', {}), d.send('Split', {})] }),
      },
    },
  },
  {
    spec: copies,
    handlers: {
      reactions: {
        Armed({ fact }, d) {
          if (fact.label === 'poison') throw new Error('cannot copy that');
          return d.accept({ write: [d.write('copies', fact.label, fact)] });
        },
      },
    },
  },
);
const system = systemOf({ 'specs/alarms.yaml': alarms, 'specs/copies.yaml': copies });

function play(steps: string[], rules = {}, settings = '', played = registry) {
  const text = `scenarios:\n  - { name: a story, ${settings} steps: [${steps.map((step) => `{ ${step} }`).join(', ')}] }`;
  const { suites, diagnostics } = readScenarios([{ path: 'specs/a.scenarios.yaml', text }], system);
  expect(diagnostics.map(({ message }) => message)).toEqual([]);
  const invariants = Object.entries(rules).map(([name, rule]) => ({
    name,
    file: 'specs/a.invariants.ts',
    holds: rule.eventually ?? rule,
    isEventual: 'eventually' in rule,
  }));
  return runScenario(played, suites[0].scenarios[0], invariants);
}

const arm = (label, hours = 1) => `dispatch: Arm, input: { label: ${label}, hours: ${hours} }`;
const ring = (label) => `dispatch: Ring, input: { label: ${label} }`;
const logged = (...lines) => `record: logs/all, expect: ${lines.length > 0 ? JSON.stringify({ lines }) : null}`;

describe('a scenario passes where', () => {
  test.each(
    Object.entries({
      'timers and ticks fire in order, each at its own time': [
        arm('late', 30),
        arm('early', 2),
        arm('twin', 2),
        'advance: 119m',
        logged(),
        'advance: 2d',
        logged('early 01T02:00', 'twin 01T02:00', 'noon 01T12:00', 'late 02T06:00', 'noon 02T12:00'),
      ],
      'a timer that is due at once needs no advance': [arm('now', 0), logged('now 01T00:00')],
      'held timers fire late, and missed ticks as one': [
        arm('a'),
        'hold: $timers',
        'advance: 3d',
        logged(),
        'deliver: $timers',
        logged('a 04T00:00'),
        'release: $timers',
        logged('a 04T00:00', 'noon 04T00:00'),
      ],
      'a held capability gets one message at a time, in order': [
        'hold: copies',
        arm('a'),
        arm('b'),
        'record: copies/a, expect: null',
        'deliver: copies',
        'record: copies/a',
        'record: copies/b, expect: null',
        'release: copies',
        'record: copies/b',
      ],
      'results are saved and used as keys, inputs and matchers': [
        `${arm('a')}, save: first`,
        'record: [alarms, { $saved: first.id }], expect: { label: a }, save: alarm',
        `${arm('{ $saved: first.id }')}, expect: { facts: [{ label: { $saved: first.id } }] }`,
        'record: copies/a, expect: { $saved: alarm }',
      ],
      'refusals are expected, and a step with no actor is SYSTEM': [
        `${arm('a', -1)}, expect: { rejects: too-soon, params: { hours: -1 } }`,
        `${arm('a')}, actor: null, expect: { rejects: unauthenticated }`,
        `${arm('a', 100)}, expect: { rejects: decide-failed }`,
        'dispatch: Note, input: { label: a }',
        'dispatch: Noon, actor: { id: u, roles: [] }, expect: { rejects: forbidden }',
      ],
      'tasks are answered oldest first, or by their input': [
        ring('a'),
        ring('b'),
        ring('c'),
        'task: Call, input: { label: c }, send: [{ type: Note, label: third }]',
        'task: Call, expect: { input: { label: a }, state: { log: { lines: [third 01T00:00] } } }',
        'task: Call, fail: true',
        logged('third 01T00:00', 'b 01T00:00'),
      ],
      'an answer is repeated while such a task is pending': [
        ring('a'),
        ring('b'),
        'task: Call, retry: true, repeat: true',
        logged('a 01T00:00', 'b 01T00:00'),
      ],
      'the last retry is a failure for good': [
        ring('a'),
        'task: Call, retry: true',
        logged(),
        'task: Call, retry: true',
        logged('a 01T00:00'),
      ],
    }),
  )('%s', async (_, steps) => {
    await expect(play(steps)).resolves.toBeUndefined();
  });
});

test('a failure names the file, scenario and step, and shows what led to it', async () => {
  const error = await play([arm('a'), 'advance: 1h', 'record: copies/a, expect: { label: b }']).catch(
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ expected: { record: { label: 'b' } }, actual: { record: { label: 'a' } } });
  expect(error.message).toMatchInlineSnapshot(`
    "specs/a.scenarios.yaml: the scenario "a story" fails at step 3 (record copies/a):
      - \`label\` of the record copies/a should be "b", but is "a"

    What led to it:
    1. dispatch Arm
        Arm: accepted
          writes alarms/ffbca4c3-28b3-43ce-8f94-48397b81e1f6 {"label":"a"}
          emits Armed
          schedules Note
        copies on Armed: accepted
          writes copies/a {"label":"a"}
    2. advance 1h
        Note at 2026-01-01T01:00:00.000Z: accepted
          writes logs/all {"lines":["a 01T01:00"]}
    3. record copies/a"
  `);
});

describe('a scenario fails on', () => {
  test.each([
    [
      'a rejection that is not expected',
      [arm('a', -1)],
      /step 1 \(dispatch Arm\).*should accept, but it rejected with too-soon/s,
    ],
    ['effects that differ', [`${arm('a')}, expect: { emits: [] }`], /should emit nothing, but emitted Armed/],
    ['a handler that throws', [arm('a', 100)], /Arm threw.*too long/],
    [
      'a dead letter',
      [arm('poison')],
      /step 1.*copies on Armed threw, or gave no decision, and left a dead letter.*cannot copy that/s,
    ],
    ['a dead letter that was held back', ['hold: copies', arm('poison')], /fails at the end.*dead letter/s],
    ['a task that fails with no onFailure', [ring('a'), 'task: Page, fail: true'], /step 2.*Page left a dead letter/s],
    [
      'a task that is not pending',
      [ring('a'), 'task: Call', 'task: Call'],
      /no task Call is pending; pending are: Page/,
    ],
    ["a task's other input", [ring('a'), 'task: Call, expect: { input: { label: b } }'], /should be "b", but is "a"/],
    ['a record that is missing', [arm('a'), 'record: copies/b'], /no record copies\/b; the keys of copies are: a/],
    ['a record of an empty collection', ['record: copies/b'], /no record copies\/b; copies is empty/],
    ['a task when none is pending', ['task: Call'], /no task Call is pending, nor is any other/],
    ['a record that should be missing', [arm('a'), 'record: copies/a, expect: null'], /should be null/],
    ['nothing to deliver', ['hold: copies', 'deliver: copies'], /nothing is waiting/],
    [
      'a saved path that leads nowhere',
      [arm('a', 0), 'record: logs/all, save: log', ring('{ $saved: log.lines.3 }')],
      /there is no log.lines.3/,
    ],
    ['messages that multiply for ever', ['dispatch: Split'], /never settles.*… 9981 more messages …/s],
  ])('%s', async (_, steps, message) => {
    await expect(play(steps)).rejects.toThrow(message);
  });
});

test('a renamed capability or fact is held and reported by the name that it has now', async () => {
  const capabilities = registry.capabilities.map((capability) => ({
    ...capability,
    renamedFrom: `former_${capability.name}`,
    facts: capability.facts.map((fact) => ({ ...fact, renamedFrom: `Former${fact.name}` })),
  }));
  const steps = ['hold: copies', arm('a'), 'record: copies/a, expect: null', 'deliver: copies', arm('poison')];
  const { message } = await play(steps, {}, '', { ...registry, capabilities }).catch((error) => error);
  expect(message).toMatch(/fails at the end.*copies on Armed: accepted/s);
  expect(message).not.toMatch(/former/i);
});

describe('invariants', () => {
  const copied = { copied: ({ all, get }) => all('alarms').every(({ value }) => get('copies', value.label) !== null) };
  const never = (collection) => ({ never: ({ all }) => all(collection).length === 0 });

  test('wait until everything is delivered', async () => {
    await play(['hold: copies', arm('a'), 'advance: 1m'], copied);
    await expect(play(['hold: copies', arm('a'), 'release: copies'], never('alarms'))).rejects.toThrow(
      /step 3.*"never" is broken/s,
    );
  });

  test('wait for a pending task only if it may change what they read and they are eventual', async () => {
    const eventually = (collection) => ({ never: { eventually: never(collection).never } });
    await expect(play([ring('a'), arm('a')], never('alarms'))).rejects.toThrow(/step 2.*Call is pending.*eventually/s);
    await play([ring('a'), arm('a')], eventually('alarms'));
    await expect(play([ring('a'), arm('a'), 'task: Call'], eventually('alarms'))).rejects.toThrow('step 3');
    await expect(play([ring('a'), arm('a')], eventually('copies'))).rejects.toThrow('step 2');
  });

  test('are checked on the way through an advance', async () => {
    const brief = { brief: ({ get }) => get('logs', 'all')?.lines.length !== 1 };
    await expect(play([arm('a', 1), arm('b', 2), 'advance: 3h'], brief)).rejects.toThrow('"brief" is broken');
  });

  test('can be left out, cannot change a record, and must answer true or false', async () => {
    await play([arm('a')], never('alarms'), 'invariants: false,');
    await play([arm('a', 0), logged('a 01T00:00')], { rude: ({ get }) => get('logs', 'all').lines.push('x') > 0 });
    await expect(play([arm('a')], { vague: () => undefined })).rejects.toThrow('gave neither true nor false');
    await expect(play([arm('a')], { lost: ({ all }) => all('nope') })).rejects.toThrow('no collection called nope');
  });
});
