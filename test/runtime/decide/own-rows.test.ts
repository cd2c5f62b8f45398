import { expect, onTestFinished, test } from 'vitest';
import { createRuntime, memory, SYSTEM } from '../../../runtime/index.js';
import { registryOf } from '../../support/registry.js';

const specOf = (access, key) => `capability: a
owns:
  people: { record: { teamId: string | null } }
  notes: { record: { teamId: string | null }, indexes: [[teamId]] }
commands:
  Fill: { access: internal, examples: [{ name: fills, expect: { writes: [people/a, notes/a] } }] }
queries:
  TeamNotes:
    access: ${access}
    input: { id: string }
    output: [string]
    reads:
      person: { from: people, key: ${key} }
      page: { from: notes, where: { teamId: state.person.teamId }, limit: 9 }`;

const handlers = {
  keys: { personKey: ({ id }) => id },
  commands: {
    Fill: (_, d) =>
      d.accept({
        write: [
          d.write('people', 'member', { teamId: 'red' }),
          d.write('people', 'loner', { teamId: null }),
          d.write('notes', 'shared', { teamId: 'red' }),
          d.write('notes', 'private', { teamId: null }),
        ],
      }),
  },
  queries: { TeamNotes: ({ state }, d) => d.answer(state.page.keys) },
};

test.each([
  ['user', 'actor.id', []],
  ['user', '{ fn: personKey }', []],
  ['user', 'input.id', ['private']],
  ['internal', '{ fn: personKey }', ['private']],
])('with access %s, a null from the read by %s matches %j', async (access, key, matches) => {
  const runtime = createRuntime({ registry: registryOf({ spec: specOf(access, key), handlers }), store: memory() });
  onTestFinished(runtime.stop);
  await runtime.dispatch('Fill', {}, { actor: SYSTEM });
  const ask = (id) => runtime.query('TeamNotes', { id }, { actor: access === 'user' ? { id, roles: [] } : SYSTEM });
  const answers = await Promise.all(['member', 'loner', 'stranger'].map(ask));
  expect(answers.map(({ result }) => result)).toEqual([['shared'], matches, matches]);
});
