import { expect, test } from 'vitest';
import { simulate } from '../../../generator/simulate/simulate.js';
import { loadSubject } from '../../../generator/simulate/subject.js';
import { tempProject } from '../../support/project.js';

const spec = `capability: users
owns: { users: { record: { email: sensitive email, team: string, note: string } } }
commands:
  Join:
    access: user
    input: { email: sensitive email, source: string }
    examples: [{ name: ok, input: { email: ada@example.com, source: web }, expect: { writes: [users/system] } }]
queries:
  Peek:
    access: public
    input: { who: string, mode: string, n: int, tags: [string], options: json }
    output: { text: string }
    reads: { u: { from: users, key: input.who } }`;

async function run(condition, { shown = 'u.email', note = "'new'" } = {}) {
  const project = tempProject({
    'specs/users.yaml': spec,
    'specs/actor.shapes.yaml': 'actor: { plan: string }',
    'specs/staff.ts': `export const STAFF = 'staff-', LIMIT = 60 * 60, LEVELS = { chatty: 2 };
      export function isLoud(how) { switch (how) { case 'shout': return true; default: return false; } }`,
    'specs/users.decide.ts': `import { isLoud, LEVELS, LIMIT, STAFF } from './staff.js';
    export default {
      commands: {
        Join: ({ input: { email, source }, actor }, d) => d.accept({ write: [d.write('users', actor.id, { email, team: 'a', note: ${note} })] }),
      },
      queries: { Peek: ({ input, actor, now, state: { u } }, d) => d.answer({ text: u && (${condition}) ? ${shown} : 'hi' }) },
    };`,
  });
  const { found, probed } = await simulate(await loadSubject(project.root), { seed: 1, runs: 3 });
  const finding = found?.finding ?? probed;
  return finding && `${finding.headline}. ${finding.detail}`;
}

test.each([
  "input.mode === 'verbose'",
  "u.team === 'support'",
  'input.who.startsWith(STAFF)',
  "input.who.startsWith('a-') && input.who.endsWith('-z')",
  "u.email.endsWith('@corp.example')",
  '/^dbg-\\d{3}$/.test(input.mode)',
  'isLoud(input.mode)',
  'LEVELS[input.mode] > 1',
  'input.n > LIMIT && input.n < 3602',
  'input.n === -4711',
  'input.mode.length > 80',
  'input.tags.length === 12',
  "input.tags.includes('raw')",
  "input.options?.format === 'full'",
  "actor?.roles.includes('auditor')",
  "actor?.id === 'root'",
  "actor?.plan === 'gold'",
  "now > '2099-01-01'",
  "input.mode === 'verbose' && u.team === 'support' && input.n > 5000",
])('a copy is found behind %s', async (condition) => {
  expect(await run(condition)).toMatch(/`text` of the output of Peek holds .* `state.u.email`/);
});

test('a copy is followed through a record, with a condition on each side', async () => {
  const note = "source === 'import' ? email : 'new'";
  expect(await run("input.mode === 'verbose'", { note, shown: 'u.note' })).toMatch(/of Join.*through `note`/);
  expect(await run("input.mode === 'verbose'", { note, shown: 'u.team' })).toBeUndefined();
});

test.each([
  ["u.email === 'root@corp.example'", 'u.team'],
  ["u.email.endsWith('@corp.example')", "'@corp.example'"],
  ["u.email.endsWith('a@c.example')", 'u.email.slice(-11)'],
  ["input.mode === 'verbose'", "u.email.replace(/.*@/, '***@')"],
])('no alarm is raised behind %s by %s', async (condition, shown) => {
  expect(await run(condition, { shown })).toBeUndefined();
});
