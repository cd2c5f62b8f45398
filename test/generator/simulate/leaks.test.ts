import { expect, test } from 'vitest';
import { simulate } from '../../../generator/simulate/simulate.js';
import { loadSubject } from '../../../generator/simulate/subject.js';
import { tempProject } from '../../support/project.js';
import { pasted } from './support.js';

const reads = (key) => `reads: { person: { from: people, key: ${key} } }`;
const spec = `capability: people
owns: { people: { record: { note: string, level: int(0..9), email: sensitive email, token: sensitive string } } }
emits: { Joined: { id: string }, Said: { text: string } }
sends: { Mail: , Mailed: , Remind: , Confirm: }
commands:
  Join:
    access: user
    input: { email: sensitive email, blood?: sensitive enum(A | B) }
    output: { text: string }
    schedules: [Remind]
    examples: [{ name: ok, input: { email: ada@example.com }, expect: { emits: [Joined] } }]
  Remind: { access: internal, input: { text: string }, examples: [{ name: ok, input: { text: a }, expect: { emits: [] } }] }
  Mailed: { access: internal, input: { email: string }, sends: [Mail, Confirm], examples: [{ name: ok, input: { email: a }, expect: { emits: [] } }] }
reactions:
  Joined: { needs: { id: string }, ${reads('fact.id')}, emits: [Said], sends: [Mail] }
queries:
  Profile: { access: public, input: { id: string }, output: { text: string }, ${reads('input.id')}, rejects: [hidden] }
tasks:
  Mail: { input: { id: string }, ${reads('input.id')}, sends: [Mailed] }
  Confirm: { input: {}, sends: [Mailed] }`;

async function run({
  note = "'new'",
  result = "'ok'",
  timer = "'ok'",
  said = 'person.note',
  shown = 'person.note',
  hidden = 'false',
  mailed = '{ email: answer.email }',
  next = '',
  rules = '',
}) {
  const project = tempProject();
  project.write({
    'specs/people.yaml': spec,
    'specs/people.invariants.ts': `export default { ${rules} };`,
    'specs/people.decide.ts': `export default {
      commands: {
        Join({ input: { email, blood }, actor: { id }, now }, d) {
          const token = d.id();
          return d.accept({ write: [d.write('people', id, { note: ${note}, level: 0, email, token })], emit: [d.fact('Joined', { id })],
            schedule: [d.schedule('Remind', { text: ${timer} }, now)], result: { text: ${result} } });
        },
        Remind: (_, d) => d.accept({}),
        Mailed: ({ input }, d) => d.accept({ send: [${next}] }),
      },
      reactions: { Joined: ({ fact, state: { person } }, d) => d.accept({ emit: [d.fact('Said', { text: ${said} })], send: [d.send('Mail', fact)] }) },
      queries: { Profile: ({ state: { person } }, d) => (!person || ${hidden} ? d.reject('hidden') : d.answer({ text: ${shown} })) },
    };`,
    'specs/people.tasks.ts': `const greet = ({ email }) => 'Dear ' + email;
    function again(text) { return again(again(text)); }
    export default {
      async Mail({ state }, t) {
        const { person } = state;
        const answer = await post(person.email);
        return t.done({ send: [t.send('Mailed', ${mailed})] });
      },
      Confirm: async (_, t) => t.done({ send: [t.send('Mailed', { email: 'confirmed' })] }),
    };`,
  });
  const subject = await loadSubject(project.root);
  const { found, probed } = await simulate(subject, { seed: 1, runs: 15 });
  if (found) await expect(pasted(project, subject, found)).rejects.toThrow(found.finding.headline);
  const finding = found?.finding ?? probed;
  return finding && `${finding.headline}. ${finding.detail}`;
}

test.each([
  [
    'a fact',
    { said: "'Hello ' + person.email.toUpperCase()" },
    /`text` of the fact Said .* `state.person.email`.*Pass an id/,
  ],
  [
    'an answer',
    { shown: 'person.email' },
    /`text` of the output of Profile .* `state.person.email`.*Write `sensitive`/,
  ],
  ['a timer', { timer: 'email' }, /`text` of the timer Remind .* `input.email` of Join/],
  ['a result, when the handler made it', { result: 'token' }, /output of Join .* `token` of the record in people/],
  [
    'a fact, by way of a record',
    { note: "'to ' + email" },
    /fact Said .* `input.email` of Join.*through `note` of the record/,
  ],
  [
    'a fact, by way of a record, though it is short',
    { note: "blood ?? 'new'" },
    /`input.blood` of Join.*through `note`/,
  ],
  [
    'what a task sends',
    { mailed: "{ email: 'to ' + person.email.trim() }" },
    /sent command Mailed .* `state.person.email` of Mail/,
  ],
  ['what a task sends through a helper', { mailed: '{ email: greet(person) }' }, /sent command Mailed .* of Mail/],
  [
    'what a task sends from a callback',
    { mailed: "{ email: ['to'].map((word) => word + person.email).join() }" },
    /sent command Mailed .* of Mail/,
  ],
  [
    'a branch that no story reaches',
    { shown: "person.level > 0 ? person.email : ''" },
    /output of Profile .*made-up state/,
  ],
])('a sensitive value is found in %s', async (_, code, message) => {
  expect(await run(code)).toMatch(message);
});

test('a sound system raises no alarm, though a field is named like a sensitive one and a constant equals one', async () => {
  expect(await run({ said: "'ada@example.com'" })).toBeUndefined();
});

test.each([
  ['a masked address', { mailed: "{ email: person.email.replace(/.*@/, '***@') }" }],
  ['a helper that only calls itself', { mailed: '{ email: again(person.email) }' }],
])('%s raises no alarm', async (_, code) => {
  expect(await run(code)).toBeUndefined();
});

test('a handler that sees a sensitive field and never accepts does not pass', async () => {
  expect(await run({ hidden: "person.note !== 'open sesame'.toUpperCase()" })).toMatch(
    /^Profile .* could not be checked/,
  );
});

test('a loop through two types of task never settles', async () => {
  const next = "input.email === 'confirmed' ? d.send('Mail', { id: 'ada' }) : d.send('Confirm', {})";
  expect(await run({ next, mailed: "{ email: 'sent' }" })).toMatch(/^the system never settles/);
});

test('a pending task excuses only an eventual rule, and the finding says how to mark one', async () => {
  const rule = "({ all }) => all('people').length === 0";
  expect(await run({ rules: `nobody: ${rule}` })).toMatch(/Mail is pending.*"nobody": \{ eventually:/);
  expect(await run({ rules: `nobody: { eventually: ${rule} }` })).toMatch(/is broken. It is in [\w/.]+$/);
});
