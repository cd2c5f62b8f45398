// A system that mishandles its sensitive values in every way it can. `how` picks the way.
export const MARKER = 'Zq7Marker';

/** One for each sensitive field. They differ, so that redacting one does not hide that another leaks. */
export const secret = (field: string) => `${MARKER}:${field} "é"`;

const PERSON = '{ email: sensitive string, answers: sensitive Answers, pins: [Pin] }';

export function vaultFiles(version: 1 | 2) {
  const spec = `capability: vault
shapes:
  Answers: { $map: string }
  Pin: { pin: sensitive string(..40) }
  Job: { id: string, how: string }
owns:
  people: { record: ${PERSON} }
  emails: { record: { id: string } }
  legacy: { record: { ${version === 1 ? 'phone' : 'mobile'}: sensitive string } }
${
  version === 2
    ? `upgrades:
  legacy:
    - from: { phone: sensitive string }
      examples: [{ name: renames, value: { phone: a }, expect: { mobile: a } }]`
    : ''
}
emits:
  Touched: Job
sends:
  Mishandle:
  Call:
  Echo: Job
commands:
  Save:
    access: user
    input: { id: string, how: string, phone: sensitive string, person: ${PERSON} }
    reads:
      taken: { from: emails, key: input.person.email }
      pair: { from: emails, key: { parts: [input.id, input.phone] } }
      other: { from: emails, key: { fn: byPhone } }
    <<: &contract
      emits: [Touched]
      sends: [Mishandle, Call, Echo]
      schedules: [Mishandle]
      rejects: [refused]
      allow: [ATLAS009, ATLAS011]
    examples: [{ name: saves, input: { id: a, how: a, phone: a, person: { email: a, answers: {}, pins: [] } }, expect: { writes: [] } }]
  Use: &use
    <<: *contract
    access: user
    input: Job
    reads: &reads
      person: { from: people, key: input.id }
      owner: { from: emails, key: state.person.email }
      old: { from: legacy, key: input.how }
    examples: [{ name: uses, input: { id: a, how: a }, expect: { writes: [] } }]
  Mishandle: { <<: *use, access: internal }
queries:
  Ask: { access: user, input: Job, output: { count: int }, reads: *reads, rejects: [refused] }
tasks:
  Call: { input: Job, reads: *reads, attempts: 1, sends: [Echo] }
`;
  const mirror = `capability: mirror
commands:
  Echo:
    access: internal
    input: { id: string, how: string }
    allow: [ATLAS009]
    examples: [{ name: does nothing, input: { id: a, how: a }, expect: { writes: [] } }]
reactions:
  Touched:
    needs: { id: string }
    reads: { person: { from: people, key: fact.id, shape: { email: sensitive string } } }
    examples: [{ name: looks, fact: { id: a }, expect: { writes: [] } }]
`;
  const decide = `import { key } from 'atlas-spec/runtime';

function mishandle({ input, state, actor, now }, d) {
  const { id, how } = input;
  const all = JSON.stringify({ input, state, actor });
  const { email, answers } = input.person ?? state.person;
  const job = { id, how: how.replace(/^\\w+ /, '') };
  if (how === 'throw') throw new Error(\`\${all} \${email.toUpperCase()} \${key(id, email)} \${encodeURIComponent(email)}\`);
  if (how === 'throw-text') throw email;
  if (how === 'reject') return d.reject('refused', { all, answers, [email]: [key(id, email)] });
  if (how === 'odd-code') return d.reject(email);
  if (how === 'no-decision') return email;
  if (how === 'surplus') return d.accept({ emit: [d.fact('Touched', { id, how, [email]: email })] });
  if (how === 'odd-type') return d.accept({ emit: [d.fact(email, {})] });
  if (how === 'odd-collection') return d.accept({ write: [d.write(email, email, {})] });
  if (how === 'odd-time') return d.accept({ schedule: [d.schedule('Mishandle', job, email)] });
  if (how === 'bad-record') return d.accept({ write: [d.write('people', email, { email, answers: { [email]: 1 } })] });
  if (how === 'two-writes') return d.accept({ write: [d.write('emails', email, { id })], remove: [d.remove('emails', email)] });
  if (how === 'long-key') return d.accept({ write: [d.write('emails', email.repeat(500), { id })] });
  if (how === 'nul') return d.accept({ write: [d.write('emails', email, { id: \`\${email}\\0\` })] });
  if (how === 'write') return d.accept({ write: [d.write('emails', email, { id: d.id() })] });
  if (how === 'fact') return d.accept({ emit: [d.fact('Touched', job)] });
  if (how.startsWith('sent ')) return d.accept({ send: [d.send('Mishandle', job)] });
  if (how.startsWith('timer ')) return d.accept({ schedule: [d.schedule('Mishandle', job, now)] });
  if (how.startsWith('task ')) return d.accept({ send: [d.send('Call', job)] });
  return d.accept({});
}

export default {
  commands: {
    Save(given, d) {
      const { id, how, person, phone } = given.input;
      if (how !== 'save') return mishandle(given, d);
      const old = d.write('legacy', 'upgrade', { ${version === 1 ? 'phone' : 'mobile'}: phone });
      return d.accept({ write: [d.write('people', id, person), d.write('emails', person.email, { id }), old] });
    },
    Use: mishandle,
    Mishandle: mishandle,
  },
  queries: {
    Ask: (given, d) => (given.input.how === 'bad-answer' ? d.answer({ count: given.state.person.email }) : mishandle(given, d)),
  },
  keys: {
    byPhone({ how, phone }, { actor }) {
      if (how === 'key-throws') throw new Error(\`\${phone} \${actor.passport}\`);
      return how === 'key-odd' ? { phone } : how === 'key-long' ? phone.repeat(500) : phone;
    },
  },
  ${version === 2 ? 'upgrades: { legacy: [({ phone }) => { throw new Error(`cannot upgrade ${phone}`); }] },' : ''}
};
`;
  const tasks = `export default {
  async Call({ input: { id, how }, state }, t) {
    const { email } = state.person;
    if (how === 'fail') return t.fail(email);
    if (how === 'surplus') return t.done({ send: [t.send('Echo', { id, how, [email]: email })] });
    throw new Error(\`the provider refused \${JSON.stringify(state)}\`);
  },
};
`;
  return {
    'specs/actor.shapes.yaml': 'actor: { passport: sensitive string }\n',
    'specs/vault.yaml': spec,
    'specs/vault.decide.ts': decide,
    'specs/vault.tasks.ts': tasks,
    'specs/mirror.yaml': mirror,
    'specs/mirror.decide.ts': `export default {
  commands: { Echo: (_, d) => d.accept({}) },
  reactions: { Touched: ({ state }) => { throw new Error(\`no mirror for \${state.person.email}\`); } },
};
`,
  };
}
