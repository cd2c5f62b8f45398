import { expect, it } from 'vitest';
import { check, type Evidence, emptyHistory, type History, NOTHING_WRONG } from './workload/checker.js';
import { ITEMS } from './workload/shelves.js';

function sound() {
  const entries = (...lines: string[]) =>
    lines.map((line) => ({ kind: line.split(' ')[0], op: line.split(' ')[1], origin: 't' }));
  const rows = () => ({
    a: { count: 2, inversions: 0, origins: ['t'] },
    d: { count: 1, inversions: 0, origins: ['t'] },
  });
  const history: History = {
    ...emptyHistory(),
    transfers: [
      { op: '1', from: 'a', to: 'b', amount: 3, fromSeq: 1, toSeq: 1 },
      { op: '2', from: 'a', to: 'c', amount: 1, fromSeq: 2, toSeq: 1 },
      { op: '3', from: 'd', to: 'e', amount: 7, fromSeq: 1, toSeq: 1 },
    ],
    rounds: [0, 4],
    announcements: ['0-1', '0-2'],
    visits: ['p', 'p'],
    tips: [{ op: '4', profile: 'p' }],
    races: [
      { type: 'Register', op: '5', winners: ['5/0'] },
      { type: 'Register', op: '6', winners: ['6/1'] },
      { type: 'Book', op: '7', winners: ['7/0'] },
      { type: 'Book', op: '8', winners: ['8/0'] },
      { type: 'Book', op: '9', winners: ['9/1'] },
    ],
    counts: { flood: 3 },
  };
  const evidence: Evidence = {
    audit: entries('fact 1', 'fact 2', 'fact 3', 'policy 1', 'timer 2', 'tipped 4', 'tip 4').concat(
      entries('receipt 3', 'announcement 0-1', 'announcement 0-2'),
    ),
    policy: entries('fact 1', 'fact 2', 'fact 3'),
    accounts: {
      a: { balance: 46, seq: 2 },
      b: { balance: 53, seq: 1 },
      c: { balance: 51, seq: 1 },
      d: { balance: 43, seq: 1 },
      e: { balance: 57, seq: 1 },
    },
    profiles: { p: { visits: 2, tips: 1 } },
    statements: rows(),
    office: { journal: entries('fact 1', 'fact 2', 'fact 3', 'report 3'), turnover: rows() },
    items: Object.fromEntries(ITEMS.map((item) => [item, { rounds: [0, 4] }])),
    guests: { '5/0': { email: 'ada' }, '6/1': { email: 'bo' } },
    bookings: {
      '7/0': { room: 'r', from: 5, to: 9 },
      '8/0': { room: 'r', from: 0, to: 5 },
      '9/1': { room: 's', from: 0, to: 9 },
    },
    counters: { flood: { n: 3 } },
  };
  return { history, evidence };
}

function checkOne(history: History, evidence: Evidence, strays: string[] = []) {
  return check(new Map([['t', history]]), { byTenant: new Map([['t', evidence]]), strays });
}

function swap(list: unknown[], at: number) {
  list.splice(at, 2, list[at + 1], list[at]);
}

it('finds nothing wrong with a sound run', () => {
  const { history, evidence } = sound();
  expect(checkOne(history, evidence)).toEqual(NOTHING_WRONG);
});

it("counts as leaked a record outside its tenant's partition", () => {
  const { history, evidence } = sound();
  expect(checkOne(history, evidence, ['accounts t/a in partition 3'])).toMatchObject({ leaked: 1 });
});

const DOCTORED: [string, string, (evidence: Evidence, history: History) => unknown][] = [
  ['lost', 'a fact', ({ policy }) => policy.pop()],
  ['lost', "a policy's command", ({ audit }) => audit.splice(3, 1)],
  ['lost', 'a timer', ({ audit }) => audit.splice(4, 1)],
  ['lost', "a new reaction's fact", ({ audit }) => audit.splice(5, 1)],
  ['lost', 'an update', ({ accounts }) => accounts.a.seq--],
  ['lost', 'money', ({ accounts }) => accounts.b.balance--],
  ['lost', 'a field', ({ profiles }) => delete profiles.p.tips],
  ['lost', "a view's row", ({ statements }) => delete statements.d],
  ['lost', 'a page of a fan-out', ({ items }) => items.item7.rounds.pop()],
  ['lost', 'a commit that a query missed', (_, { staleReads }) => staleReads.push('1')],
  ['lost', 'a booking', ({ bookings }) => delete bookings['7/0']],
  ['lost', 'a free value that nobody got', (_, { races }) => races.push({ type: 'Register', op: '10', winners: [] })],
  ['doubled', 'a refused command that took effect', ({ counters }) => counters.flood.n++],
  ['doubled', 'a rejected guest', ({ guests }) => Object.assign(guests, { '5/1': { email: 'cy' } })],
  ['doubled', 'a fact', ({ audit }) => audit.push(audit[0])],
  ['doubled', 'a fact of no accepted command', ({ policy }) => policy.push({ kind: 'fact', op: '9', origin: 't' })],
  ['doubled', 'a command', ({ profiles }) => profiles.p.visits++],
  ['doubled', 'a projection', ({ statements }) => statements.a.count++],
  ['doubled', 'a page of a fan-out', ({ items }) => items.item0.rounds.push(4)],
  ['doubled', 'an answer', (_, { twoAnswers }) => twoAnswers.push('1')],
  [
    'reordered',
    "one account's facts",
    ({ audit, policy, office }) => [audit, policy, office.journal].map((list) => swap(list, 0)),
  ],
  ['reordered', 'two consumers that disagree', ({ policy }) => swap(policy, 1)],
  ['reordered', 'a send before its fact', ({ audit }) => swap(audit, 5)],
  ['reordered', 'an early timer', ({ audit }) => Object.assign(audit[4], { kind: 'early' })],
  ['reordered', 'a projection', ({ statements }) => statements.a.inversions++],
  ['reordered', 'two fan-outs', ({ items }) => items.item3.rounds.reverse()],
  ['lost', "a global reaction's fact", ({ office }) => office.journal.shift()],
  ['lost', "a tenant's command to a global capability", ({ office }) => office.journal.pop()],
  ['lost', 'a command into a tenant', ({ audit }) => audit.pop()],
  ['lost', "a global view's row", ({ office }) => delete office.turnover.d],
  ['doubled', 'a copy to the base', ({ office }) => office.journal.push(office.journal[0])],
  ['doubled', 'a copy from the base', ({ audit }) => audit.push(audit[7])],
  ['reordered', "a tenant's facts in the base", ({ office }) => swap(office.journal, 0)],
  ['reordered', "a tenant's command before its fact", ({ office }) => swap(office.journal, 2)],
  ['reordered', 'two commands into a tenant', ({ audit }) => swap(audit, 8)],
  ['reordered', 'a global projection', ({ office }) => office.turnover.a.inversions++],
  ['leaked', "another tenant's message with the same id", ({ audit }) => Object.assign(audit[3], { origin: 'u' })],
  ['leaked', 'a fact under the wrong name', ({ office }) => Object.assign(office.journal[0], { origin: 'u' })],
  ['leaked', "another tenant's fact in a view", ({ statements }) => statements.a.origins.push('u')],
  ['leaked', 'an answer to a query', (_, { foreignReads }) => foreignReads.push('1')],
  ['duplicate', 'a value in another case', ({ guests }) => Object.assign(guests['6/1'], { email: 'ADA' })],
  ['overlapping', 'two bookings of a room', ({ bookings }) => bookings['8/0'].to++],
  ['misanswered', 'an unrelated call', (_, { misanswered }) => misanswered.push('a query')],
];

it.each(DOCTORED)('counts as %s: %s', (fault, _, doctor) => {
  const { history, evidence } = sound();
  doctor(evidence, history);
  expect(checkOne(history, evidence)).toEqual({
    ...NOTHING_WRONG,
    [fault]: 1,
    examples: [expect.stringContaining(fault)],
  });
});
