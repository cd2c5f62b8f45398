import { expect, test } from 'vitest';
import { project } from '../../../runtime/decide/project.js';
import { lineageOf, upgradeOnce } from '../../../runtime/decide/upgrade.js';
import { createRuntime, memory, SYSTEM } from '../../../runtime/index.js';
import { registryOf } from '../../support/registry.js';
import { messagesOf } from '../../support/specs.js';

const spec = `capability: a
shapes:
  Open: { $type: { id: string }, $open: true }
owns:
  things: { record: Open }
  boxes: { record: { lid: { $type: Open, $default: { id: a, spare: 1 } } } }
  notes: { record: { lines?: [{ text: string }], byName?: { $map: { text: string } }, any?: json } }
emits: { Done: Open }
sends: { Later: Open }
upgrades:
  things: [{ from: {}, examples: [{ name: gets an id, value: {}, expect: { id: a } }] }]
views:
  list: { row: Open, key: id, on: { Done: { needs: { id: string }, key: fact.id } } }
commands:
  Do:
    access: public
    input: Open
    reads: { thing: { from: things, key: input.id } }
    emits: [Done]
    sends: [Later]
    schedules: [Later]
    examples: &examples [{ name: writes, input: { id: a }, expect: { writes: [things/a] } }]
  Later: { access: internal, input: Open, examples: *examples }`;

const SURPLUS = { id: 'a', colour: 'red' };

function dispatch(effects, input = { id: 'a' }) {
  const commands = { Do: (context, d) => d.accept(effects(d, context)), Later: (_, d) => d.accept() };
  const handlers = { commands, views: { list: { Done: () => null } }, upgrades: { things: [() => ({ id: 'a' })] } };
  const runtime = createRuntime({ registry: registryOf({ spec, handlers }), store: memory() });
  return runtime.dispatch('Do', input, { actor: SYSTEM }).finally(runtime.stop);
}

test.each(
  Object.entries({
    record: (d) => ({ write: [d.write('things', 'a', SURPLUS)] }),
    fact: (d) => ({ emit: [d.fact('Done', SURPLUS)] }),
    command: (d) => ({ send: [d.send('Later', SURPLUS)] }),
    timer: (d) => ({ schedule: [d.schedule('Later', SURPLUS, '2030-01-01T00:00:00Z')] }),
  }),
)('an open %s does not drop a field that a handler gave', async (_, effects) => {
  expect(await dispatch(effects)).toMatchObject({ code: 'effects-invalid', reason: expect.stringContaining('colour') });
});

test('neither does an open row or upgrade', () => {
  const handlers = { views: { list: { Done: () => SURPLUS } }, upgrades: { things: [() => SURPLUS] } };
  const [capability] = registryOf({ spec, handlers }).capabilities;
  const [view] = capability.views;
  const things = capability.collections.find(({ name }) => name === 'things');
  const refusal = expect.objectContaining({ code: 'effects-invalid', cause: expect.stringContaining('colour') });
  expect(() => project({ capability, view, spec: view.on[0] }, { fact: {}, row: null, at: '', key: 'a' })).toThrow(
    refusal,
  );
  expect(() => upgradeOnce(lineageOf(capability, things, things.record), 1, {})).toThrow(refusal);
});

test('nor may a send declare a field that its open receiver would drop', () => {
  expect(
    messagesOf(spec.replace('capability: a', '').replace('Later: Open', 'Later: { id: string, colour: string }')),
  ).toContainEqual(expect.stringMatching(/^ATLAS080.*colour/));
});

test("a caller's surplus is still dropped, and so is a default's", async () => {
  const effects = (d, { input }) => ({ write: [d.write('things', 'a', input), d.write('boxes', 'a', {})] });
  expect(await dispatch(effects, SURPLUS)).toMatchObject({ ok: true });
});

test.each([
  [{ lines: [{ text: 'fine' }, { text: 'secret\0' }] }, 'lines[1].text in a record of notes'],
  [{ byName: { secret: { text: '\ud800' } } }, 'byName.*.text in a record of notes'],
  [{ byName: { 'secret\0': { text: '' } } }, 'byName in a record of notes'],
  [{ any: { secret: ['\0'] } }, 'any.*[0] in a record of notes'],
])('text that cannot be stored is named by its path alone: %j', async (record, place) => {
  const { code, reason } = await dispatch((d) => ({ write: [d.write('notes', 'a', record)] }));
  expect([code, reason]).toEqual(['store-rejected', expect.stringContaining(place)]);
  expect(reason).not.toContain('secret');
});

test('a key that cannot be stored is named by its path', async () => {
  expect((await dispatch(() => ({}), { id: '\0' })).reason).toContain('(input.id)');
});
