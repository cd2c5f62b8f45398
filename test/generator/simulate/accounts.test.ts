import { expect, test } from 'vitest';
import { simulate } from '../../../generator/simulate/simulate.js';
import { loadSubject } from '../../../generator/simulate/subject.js';
import { tempProject } from '../../support/project.js';

const ada = 'actor: { id: ada, roles: [] }';
const me = 'reads: { me: { from: accounts, key: actor.id } }';
const spec = `capability: accounts
owns:
  accounts:
    record:
      handle: string
      email: sensitive email
      pin: sensitive string(4..8)
      card: sensitive string
      age: sensitive int(0..120)
      born: sensitive date
      plan: sensitive enum(active | paused)
      smokes: sensitive boolean
      token: sensitive string | null
      status: enum(active | paused)
      visits: int
  addresses: { record: { ownerId: string } }
emits:
  Opened: { id: string, handle: string, domain: string, last4: string, at: instant, status: enum(active | paused) }
  Visited: { id: string, visits: int, ok: boolean }
  ResetAsked: { id: string, requestId: string }
fixtures:
  - &given { handle: ada, email: ada@example.com, pin: '1234', card: '4242424242424242', age: 1, born: 2026-01-01, plan: active, smokes: true }
  - &stored { <<: *given, token: null, status: active, visits: 0 }
commands:
  Open:
    access: user
    input: { handle: string, email: sensitive email, pin: sensitive string(4..8), card: sensitive string, age: sensitive int(0..120), born: sensitive date, plan: sensitive enum(active | paused), smokes: sensitive boolean }
    reads: { taken: { from: addresses, key: input.email } }
    rejects: [taken]
    examples: [{ name: ok, ${ada}, input: *given, expect: { emits: [Opened] } }]
  Visit:
    access: user
    input: { pin: sensitive string }
    output: { visits: int, isAdult: boolean, status: string }
    ${me}
    rejects: [refused]
    examples: [{ name: ok, ${ada}, state: { me: *stored }, input: { pin: '1234' }, expect: { emits: [Visited] } }]
  AskReset:
    access: public
    input: { email: email }
    output: { sentTo: string }
    reads: { address: { from: addresses, key: input.email }, owner: { from: accounts, key: state.address.ownerId } }
    rejects: [refused]
    examples:
      - { name: ok, state: { address: { ownerId: ada }, owner: *stored }, input: { email: ada@example.com }, expect: { emits: [ResetAsked] } }
queries:
  Me:
    access: user
    output: { handle: string, email: sensitive email, masked: string, status: string, visits: int }
    ${me}
    rejects: [refused]`;

const code = `export default {
  commands: {
    Open: ({ input, state, actor: { id }, now }, d) => state.taken ? d.reject('taken') : d.accept({
      write: [d.write('accounts', id, { ...input, token: null, status: 'active', visits: 0 }), d.write('addresses', input.email, { ownerId: id })],
      emit: [d.fact('Opened', { id, handle: input.handle, domain: input.email.split('@')[1], last4: input.card.slice(-4), at: now, status: 'active' })],
    }),
    Visit({ input, state: { me }, actor: { id } }, d) {
      if (me?.pin !== input.pin) return d.reject('refused');
      const visits = me.visits + 1;
      return d.accept({ write: [d.write('accounts', id, { ...me, visits })], emit: [d.fact('Visited', { id, visits, ok: true })],
        result: { visits, isAdult: me.age >= 18, status: me.status } });
    },
    AskReset: ({ input, state: { address, owner } }, d) => !owner ? d.reject('refused') : d.accept({
      write: [d.write('accounts', address.ownerId, { ...owner, token: d.id() })],
      emit: [d.fact('ResetAsked', { id: address.ownerId, requestId: d.id() })], result: { sentTo: input.email },
    }),
  },
  queries: { Me: ({ state: { me } }, d) => (me ? d.answer({ ...me, masked: me.email.slice(0, 2) + '***' }) : d.reject('refused')) },
};`;

async function run(decide: string) {
  const project = tempProject();
  project.write({ 'specs/accounts.yaml': spec, 'specs/accounts.decide.ts': decide });
  const { found, probed, coverage } = await simulate(await loadSubject(project.root), { seed: 1, runs: 40 });
  return { finding: found?.finding ?? probed, coverage };
}

test('accounts that use secrets of every type, and copy none, raise no alarm', async () => {
  const { finding, coverage } = await run(code);
  expect(finding).toBeUndefined();
  expect(coverage.handlers.filter(({ accepted }) => !accepted)).toEqual([]);
});

test.each(['email', 'pin', 'card', 'age', 'born', 'plan', 'smokes', 'token'])(
  'a query with no examples does not get away with showing %s',
  async (field) => {
    const { finding } = await run(code.replace("me.email.slice(0, 2) + '***'", `'It is ' + me.${field}`));
    expect(finding?.headline).toBe(
      `\`masked\` of the output of Me holds the sensitive value of \`state.me.${field}\` of Me`,
    );
  },
);
