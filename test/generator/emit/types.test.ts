import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { COMPILERS, generatedCode, libraryFiles, node, STRICTEST, userProject } from './user-project.js';

const SURPLUS = 'FieldNotInTheSpec';

const handler = (capability: string, type: string, body: string) =>
  `import type { ${type} } from '../generated/${capability}/types.js';\nexport const wrong: ${type} = ${body};`;
const borrow = (body: string) => handler('loans', 'BorrowHandler', `({ input, state, actor, now }, d) => ${body}`);
const overdue = (body: string) =>
  handler('loans', 'MarkOverdueHandler', `({ input, state: { loan } }, d) => loan ? ${body} : d.accept()`);
const shelf = (change: string) =>
  handler(
    'shelves',
    'ClearHandler',
    `({ input, state: { shelf } }, d) => d.accept({ write: shelf ? [d.write('shelves', 's', { ...shelf, ${change} })] : [] })`,
  );
const member = (capability: string, path: string, body: string) =>
  `import type { Handlers } from '../generated/${capability}/types.js';\nexport const wrong: Handlers${path} = ${body};`;
const caller = (body: string) => `import { createRuntime, memory, SYSTEM as actor } from 'atlas-spec/runtime';
import { registry } from '../generated/registry.js';
const runtime = createRuntime({ registry, store: memory() });
const lend = () => runtime.dispatch('Borrow', { loanId: 'l', copyId: 'c', days: 1 }, { actor });
${body};`;

/** By name: a module with one mistake, and what its error must mention. */
const MISTAKES: Record<string, [code: string, ...mentions: string[]]> = {
  'a write to a foreign collection': [
    overdue(`d.accept({ write: [d.write('members', 'm', loan)] })`),
    '"members"',
    'owns:',
  ],
  'a removal from a foreign collection': [
    overdue(`d.accept({ remove: [d.remove('members', 'm')] })`),
    '"members"',
    'owns:',
  ],
  'an undeclared code': [borrow(`d.reject('timer-stale')`), '"timer-stale"', 'rejects:'],
  'a Date in params': [borrow(`d.reject('loan-exists', { due: [{ at: new Date(now) }] })`), 'Date'],
  'a list as params': [borrow(`d.reject('loan-exists', [now])`), 'string[]'],
  "another capability's collection in its own invariants": [
    handler('loans', 'Invariants', `{ rule: ({ all }) => all('members').length > 0 }`),
    '"members"',
  ],
  "another handler's fact": [
    overdue(`d.accept({ emit: [d.fact('CopyLent', { loanId: 'l', memberId: 'm' })] })`),
    '"CopyLent"',
    'emits:',
  ],
  'a send that is only scheduled elsewhere': [
    overdue(`d.accept({ send: [d.send('MarkOverdue', input)] })`),
    '"MarkOverdue"',
    'sends:',
  ],
  'a timer where there are none': [
    overdue(`d.accept({ schedule: [d.schedule('MarkOverdue', input, '')] })`),
    'schedules:',
  ],
  'an effect in the wrong list': [
    overdue(`d.accept({ emit: [d.write('loans', 'l', loan)] })`),
    'WriteEffect',
    'FactEffect',
  ],
  'a misspelt list': [overdue(`d.accept({ writes: [d.write('loans', 'l', loan)] })`), "'writes'"],
  'a misspelt list beside a result': [borrow(`d.accept({ emits: [], result: { dueAt: now } })`), "'emits'"],
  'a surplus field written out': [
    overdue(`d.accept({ write: [d.write('loans', 'l', { ...loan, late: true })] })`),
    SURPLUS,
  ],
  'a surplus field from a spread in a record': [
    overdue(`d.accept({ write: [d.write('loans', 'l', { ...loan, ...input })] })`),
    "'loanId'",
    SURPLUS,
  ],
  'a surplus field from a spread in a fact': [
    overdue(`d.accept({ emit: [d.fact('LoanOverdue', { ...input, memberId: 'm' })] })`),
    "'gen'",
    SURPLUS,
  ],
  'a surplus field from a spread in a send': [
    overdue(`d.accept({ send: [d.send('SendReminder', { ...input, memberId: 'm' })] })`),
    "'gen'",
    SURPLUS,
  ],
  'a surplus field that is only sometimes there': [shelf(`...(shelf.note ? input : {})`), 'shelfId', SURPLUS],
  'a surplus field in a nested object': [
    shelf(`place: { ...shelf.place, spot: { ...input, row: 1 } }`),
    'shelfId',
    SURPLUS,
  ],
  'a surplus field in a list': [shelf(`lines: shelf.lines.map((line) => ({ ...line, ...input }))`), 'shelfId', SURPLUS],
  'a surplus field in an open object': [shelf(`supplier: { ...input, name: '' }`), 'shelfId', SURPLUS],
  'a surplus field in a map': [shelf(`counts: { a: { ...input, copies: 1 } }`), 'shelfId', SURPLUS],
  'a surplus field in a recursive shape': [
    shelf(`sections: [{ title: '', parts: [{ ...input, title: '', parts: [] }] }]`),
    'shelfId',
    SURPLUS,
  ],
  "another variant's field": [shelf(`paid: { ...{ last4: '' }, kind: 'cash', till: 1 }`), 'last4', SURPLUS],
  'a missing field': [overdue(`d.accept({ emit: [d.fact('LoanOverdue', { loanId: 'l' })] })`), "'memberId' is missing"],
  'a value outside an enum': [
    overdue(`d.accept({ write: [d.write('loans', 'l', { ...loan, status: 'lost' })] })`),
    '"lost"',
  ],
  'a foreign field that was not declared': [
    borrow(`d.reject('loan-exists', { to: state.member?.email })`),
    "'email' does not exist",
  ],
  'a field of a fact that is not needed': [
    member('loans', `['views']['loans']['CopyLent']`, `({ fact, row }) => fact.copyId ? row : null`),
    "'copyId' does not exist",
  ],
  'a record that may be absent': [borrow(`d.accept({ result: { dueAt: state.existing.dueAt } })`), "possibly 'null'"],
  'an anonymous actor': [
    handler('members', 'JoinHandler', `({ actor }, d) => actor.id ? d.accept() : d.accept()`),
    "possibly 'null'",
  ],
  'a missing result': [borrow('d.accept({})'), "'result' is missing"],
  'no argument where there is an output': [borrow('d.accept()'), 'Expected 1 arguments'],
  'a result of the wrong shape': [borrow('d.accept({ result: { dueAt: 1 } })'), "'number' is not assignable"],
  'a result without an output': [overdue('d.accept({ result: true })'), 'output:'],
  'a missing handler': [member('members', `['commands']`, '{ Join: (_, d) => d.accept() }'), "'Return' is missing"],
  'a missing block': [
    member('members', '', '{ upgrades: { members: [(old) => ({ email: old.email, blocked: true })] } }'),
    "'commands' is missing",
  ],
  'an async handler': [handler('members', 'JoinHandler', 'async (_, d) => d.accept()'), 'Promise<Decision>'],
  'an effect in a query': [handler('loans', 'MyLoansHandler', '(_, d) => d.accept()'), "'accept' does not exist"],
  'a later read in a key function': [
    member('shelves', `['keys']['firstFree']`, '(_, { state }) => state.shelf ? 1 : 2'),
    "'shelf' does not exist",
  ],
  'a list from a function of one key': [member('shelves', `['keys']['firstFree']`, `() => ['a']`), 'OneKey'],
  'an old field left in by an upgrade': [
    member('members', `['upgrades']['members']`, '[(old) => ({ ...old, blocked: true })]'),
    "'status'",
    SURPLUS,
  ],
  'a missing upgrade': [member('members', `['upgrades']['members']`, '[]'), 'requires 1'],
  "a task's undeclared send": [
    handler('members', 'SendReminderHandler', `(_, t) => t.done({ send: [t.send('Join', { loanId: 'l' })] })`),
    '"Join"',
  ],
  'an unknown command': [caller(`runtime.dispatch('Lend' as const, {} as never, { actor })`), '"Lend"'],
  "another command's input": [caller(`runtime.dispatch('Join', { loanId: 'l' }, { actor })`), "'loanId'"],
  "another command's result": [
    caller('lend().then((outcome) => outcome.ok && outcome.result.skus)'),
    "'skus' does not exist",
  ],
  "another command's code": [
    caller(`lend().then((outcome) => !outcome.ok && outcome.code === 'shelf-full')`),
    'no overlap',
  ],
  'an unknown collection in an invariant': [
    `import type { Invariants } from '../generated/registry.js';
export default { rule: ({ all }) => all('books').length > 0 } satisfies Invariants;`,
    '"books"',
  ],
};

/** Right code that a careless type would refuse. */
const HABITS = {
  'right/params.ts': `import type { Rejecter } from 'atlas-spec/runtime';
interface Problem { field: string; causes?: readonly Problem[] }
type D = Rejecter<'invalid'>;
export const whole = (d: D, problem: Problem) => d.reject('invalid', problem);
export const nested = (d: D, problems: Problem[]) => d.reject('invalid', { problems });
export const loose = (d: D, params?: Record<string, unknown>) => d.reject('invalid', params);
export const generic = <Id extends string>(d: D, id: Id) => d.reject('invalid', { id });`,
  'right/invariants.ts': handler(
    'loans',
    'Invariants',
    `{ rule: ({ all }) => all('loans').every(({ value }) => value.gen > 0) }`,
  ),
};

const fileOf = (name: string) => `wrong/${name.replace(/\W+/g, '-')}.ts`;
let project: Awaited<ReturnType<typeof userProject>>;

beforeAll(async () => {
  const files = libraryFiles();
  const wrong = Object.entries(MISTAKES).map(([name, [code]]) => [fileOf(name), code]);
  project = await userProject({ ...files, ...generatedCode(files), ...HABITS, ...Object.fromEntries(wrong) });
});
afterAll(() => project?.remove());

describe.each(Object.entries(COMPILERS))('TypeScript %s', (_version, compiler) => {
  test('builds a project under the strictest options, and plain Node runs the build', async () => {
    const outDir = `dist/${compiler}`;
    expect(await project.tsc(compiler, { ...STRICTEST, outDir }, ['main.ts', 'specs'])).toBe('');
    expect(await node({ cwd: project.root }, `${outDir}/main.js`)).toBe(
      '{"dueAt":"2026-03-08T09:00:00.000Z","fines":0,"shelves":{"items":[{"label":"north"}],"keys":["s1"],"count":1}}\n',
    );
  });

  describe('with bundler resolution', () => {
    let errors: string[];
    beforeAll(async () => {
      const options = {
        target: 'es2022',
        module: 'preserve',
        types: ['node'],
        strict: true,
        skipLibCheck: true,
        noEmit: true,
      };
      errors = (await project.tsc(compiler, { ...options, allowJs: true, checkJs: true })).split(/^(?=\S)/m);
    });

    test('accepts the right code', () => {
      expect(errors.filter((error) => !error.startsWith('wrong/'))).toEqual([]);
    });

    test.each(Object.entries(MISTAKES))('refuses %s', (name, [, ...mentions]) => {
      const message = errors.filter((error) => error.startsWith(`${fileOf(name)}(`)).join('');
      for (const mention of mentions) expect(message).toContain(mention);
    });
  });
});

test('the validators import the runtime alone', () => {
  expect(project.read('generated/loans/validators.ts').match(/(?<= from ).*/g)).toEqual([
    "'atlas-spec/runtime';",
    "'atlas-spec/runtime';",
  ]);
});
