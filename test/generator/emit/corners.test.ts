import { expect, onTestFinished, test } from 'vitest';
import { generatedCode, node, STRICTEST, userProject } from './user-project.js';

const decide = (name: string, body: string) =>
  `import type { Handlers } from '../generated/${name}/types.js';\nexport default ${body} satisfies Handlers;`;

const FILES = {
  'specs/common.shapes.yaml': 'shapes: { Invariants: string, Api: int }\nactor: { class?: Invariants, toString?: Api }',
  // Neither of these two has a decide module.
  'specs/bare.yaml': 'capability: bare',
  'specs/mail.yaml': 'capability: mail\ntasks: { Post: { input: {} } }',
  'specs/mail.tasks.ts': `import type { Tasks } from '../generated/mail/types.js';
export default { Post: (_, t) => t.fail('closed') } satisfies Tasks;`,
  'specs/tally.yaml': `
capability: tally
shapes:
  CountInput: { ids: [int] }
emits:
  Counted: CountInput
commands:
  Count:
    access: public
    input: CountInput
    reads:
      rows: { view: totals, key: input.ids, checked: false }
      first: { view: totals, key: { const: '1' }, checked: false }
    examples: [{ name: counts, input: { ids: [1] }, expect: { emits: [Counted] } }]
upgrades:
  Counted:
    - from: { id: string }
      examples: [{ name: from text, value: { id: '1' }, expect: { id: 1 } }]
    - from: { id: int }
      examples: [{ name: to a list, value: { id: 1 }, expect: { ids: [1] } }]
views:
  totals:
    row: { id: int, total: { $type: int, $default: 1 } }
    key: id
    on:
      Counted: { needs: CountInput, key: { fn: ids, many: true } }
`,
  'specs/tally.decide.ts': decide(
    'tally',
    `{
  commands: {
    Count: ({ input, state }, d) => d.accept({ emit: state.first?.total === state.rows[1]?.total ? [d.fact('Counted', input)] : [] }),
  },
  views: { totals: { Counted: ({ row, key }) => (row ? { ...row, total: row.total + 1 } : { id: Number(key) }) } },
  keys: { ids: (fact) => fact.ids },
  upgrades: { Counted: [(v1) => ({ id: Number(v1.id) }), (v2) => ({ ids: [v2.id] })] },
}`,
  ),
  'specs/users.yaml': `
capability: users
owns:
  users: { record: { email: email, visits: int }, unique: [{ fields: [email], or: email-taken }] }
commands:
  Visit:
    access: internal
    input: { email: email, ids: [string] }
    reads:
      user: { from: users, by: { email: input.email }, or: no-user }
      maybe: { from: users, by: { email: input.email }, shape: { visits: int } }
      none: { from: users, key: meta.rootId, absent: exists }
      friends: { from: users, key: { fn: friends, many: true }, or: no-friend }
    examples: [{ name: visits, input: { email: a@example.com, ids: [] }, expect: { emits: [] } }]
`,
  'specs/users.decide.ts': decide(
    'users',
    `{
  commands: {
    Visit({ state, meta }, d) {
      // @ts-expect-error A read with \`absent\` is not in the state.
      state.none;
      // @ts-expect-error A read without \`or\` may find nothing.
      state.maybe.$key;
      // @ts-expect-error No other field than \`$key\` may come along.
      d.write('users', 'a', { ...state.user, $id: 'a' });
      const visits = Object.values(state.friends).reduce((sum, friend) => sum + friend.visits, meta.by ? 1 : 0);
      return d.accept({ write: [d.write('users', state.user.$key, { ...state.user, visits })] });
    },
  },
  keys: { friends: (input, { state, meta }) => [...input.ids, state.user.$key, meta.by] },
}`,
  ),
  'main.ts': `import { createRuntime, memory } from 'atlas-spec/runtime';
import { registry } from './generated/registry.js';
const runtime = createRuntime({ registry, store: memory() });
const { ok } = await runtime.dispatch('Count', { ids: [1, 2] }, { actor: { id: 'a', roles: [], class: 'b' } });
await runtime.drain();
console.log(ok, (await runtime.status()).deadLetters);
await runtime.stop();`,
};

test('capabilities without handlers, guards, chains of upgrades and key functions of views compile and run', async () => {
  const noCapabilities = Object.entries(generatedCode({ 'specs/common.shapes.yaml': 'shapes: { A: int }' }));
  const empty = Object.fromEntries(noCapabilities.map(([path, text]) => [`empty/${path}`, text]));
  const project = await userProject({ ...FILES, ...generatedCode(FILES), ...empty });
  onTestFinished(project.remove);
  expect(await project.tsc('typescript', { ...STRICTEST, outDir: 'dist' })).toBe('');
  expect(await node({ cwd: project.root }, 'dist/main.js')).toBe('true 0\n');
});
