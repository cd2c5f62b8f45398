import { expect, test } from 'vitest';
import { taskEndings } from '../../../generator/simulate/task-endings.js';
import { systemOf } from '../../support/specs.js';

const command = (name, effects = 'emits: []') =>
  `  ${name}: { access: internal, input: {}, examples: [{ name: ok, expect: { ${effects} } }] }`;
const [capability] = systemOf({
  'specs/a.yaml': `capability: a
sends: { Yes: , No: , Log: , Expire: , Work: , Idle: }
commands:
${[command('Yes', 'schedules: [Expire], sends: [Work, Idle]'), command('No'), command('Log'), command('Expire')].join('\n')}
tasks: { Work: { input: {} }, Idle: { input: {}, sends: [] } }`,
}).capabilities;

test.each([
  [
    'each t.done',
    "if (x) return t.done({ send: [t.send('Yes', {}), t.send('Log', {})] }); return t.done({ send: [t.send('No', {})] });",
    [['Yes', 'Log'], ['No']],
  ],
  [
    'each side of a condition',
    "return t.done({ send: [t.send('Log', {}), x ? t.send('Yes', {}) : t.send('No', {})] });",
    [
      ['Log', 'Yes'],
      ['Log', 'No'],
    ],
  ],
  [
    'each name in a condition',
    "return t.done({ send: [t.send(x === 'ok' ? 'Yes' : 'No', {}), t.send('Log', {})] });",
    [
      ['Yes', 'Log'],
      ['No', 'Log'],
    ],
  ],
  [
    'sends that are built apart',
    "const send = [t.send('No', {})]; if (x) return t.done(); return t.done({ send });",
    [['No'], ['Yes'], ['Log']],
  ],
  ['for a helper, what nothing else sends', 'return helper(t);', [['Yes'], ['No'], ['Log']]],
])('the endings of a task are %s', (_, body, expected) => {
  const endings = taskEndings(capability, {
    path: 'specs/a.tasks.ts',
    text: `export default { async Work(_, t) { ${body} } };`,
  });
  expect(
    endings
      .get('Work')
      .map((ending) => ending.map(({ type }) => type).join())
      .sort(),
  ).toEqual(expected.map(String).sort());
  expect(endings.get('Idle')).toEqual([[]]);
});
