// What a story reports about unread writes and rejected commands, and how it shows a repeated value.
import { expect, test } from 'vitest';
import { runScenario } from '../../../runtime/testing/scenarios/run.js';
import { registryOf } from '../../support/registry.js';

const any = 'examples: [{ name: any, input: { id: a }, expect: { emits: [] } }]';
const commands = {
  Put: ({ input }, d) => d.accept({ write: input.id === 'a' ? [] : [d.write('notes', input.id, { title: 'x' })] }),
  Add: ({ input }, d) => d.accept({ write: [d.write('notes', d.id(), { title: input.id })] }),
  Pay: ({ input }, d) => d.accept({ send: [d.send('Credit', input)] }),
  Credit: (_, d) => d.accept(),
  Return: ({ input, meta }, d) => d.accept({ write: [d.write('notes', input.id, { title: meta.by })] }),
};

function play(steps, more = '') {
  const spec = `capability: bank
owns: { notes: { record: { title: string }, unique: [{ fields: [title], fold: true, or: title-taken }] } }
sends: { Credit: }
${more}
commands:
  Put: { access: user, input: { id: string }, ${any} }
  Add: { access: user, input: { id: string }, ${any} }
  Pay: { access: user, input: { id: string }, sends: [Credit], ${any} }
  Credit: { access: internal, input: { id: string }, reads: { note: { from: notes, key: input.id, or: no-note } }, ${any} }
  Return: { access: internal, input: { id: string }, ${any} }`;
  return runScenario(registryOf({ spec, handlers: { commands } }), { name: 'a story', steps }, []);
}

const call = (dispatch, id, expect?) => ({ dispatch, actor: { id: 'ada', roles: [] }, input: { id }, expect });

test('an unread write that no example shows is found', async () => {
  await expect(play([call('Put', 'b')])).rejects.toThrow('Put lets its caller replace any record of notes');
});

test('a repeated value is a rejection like any other', async () => {
  await play([call('Add', 'a'), call('Add', 'A', { rejects: 'title-taken' })]);
});

test('a rejected command is a finding that says what to write, unless its sender has said what follows', async () => {
  const paying = [call('Pay', 'n1')];
  await expect(play(paying)).rejects.toThrow(
    /Credit was sent, rejected with no-note.*onRejected: \{ Credit: ignore \}/s,
  );
  await play([...paying, { record: 'notes/n1', expect: null }], 'onRejected: { Credit: ignore }');
  await play([...paying, { record: 'notes/n1', expect: { title: 'ada' } }], 'onRejected: { Credit: Return }');
});
