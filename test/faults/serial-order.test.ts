// Random commands run at once in three processes, and some serial order must explain every outcome and the final state.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { memory, postgres, type Store } from '../../runtime/index.js';
import { open } from '../runtime/conformance/harness.js';
import { describePostgres, freshName, postgresUrl } from '../support/postgres.js';
import { MOST_BOOKINGS, rooms } from '../support/rooms.js';

interface Model {
  users: Record<string, { email: string }>;
  bookings: Record<string, { room: string; from: number; to: number }>;
}

const KEYS = ['a', 'b', 'c', 'd'];
const key = fc.constantFrom(...KEYS);
const email = fc.constantFrom('x', 'y', 'z');
const room = fc.constantFrom('r', 'r', 's');
const slot = fc.record({ key, room, from: fc.nat(2) }).map((given) => ({ ...given, to: given.from + 2 }));
const call = (type: string, input: fc.Arbitrary<object>) => fc.tuple(fc.constant(type), input);
const USERS = fc.oneof(
  call(
    'SetUsers',
    fc.record({ users: fc.dictionary(key, fc.option(fc.record({ email })), { minKeys: 1, maxKeys: 2 }) }),
  ),
  call('Swap', fc.constantFrom({ one: 'a', other: 'b' }, { one: 'b', other: 'c' })),
  call('Find', fc.record({ email })),
);
const BOOKINGS = fc.oneof(
  ...['Book', 'BookIfFree', 'Place'].map((type) => call(type, slot)),
  call('Cancel', fc.record({ key })),
  call('TakeFirst', fc.record({ room })),
);
const round = (calls) => fc.array(fc.tuple(fc.nat(2), calls, fc.nat(12)), { minLength: 4, maxLength: 6 });
const ROUNDS = fc.array(fc.oneof(round(USERS), round(BOOKINGS)), { minLength: 6, maxLength: 6 });

/** What a command does when it runs alone: its outcome, and the state after it. */
function alone(before: Model, type: string, input): [unknown, Model] {
  const model = structuredClone(before);
  const { users, bookings } = model;
  const inRoom = Object.entries(bookings)
    .filter(([, booking]) => booking.room === input.room)
    .sort(([aKey, a], [bKey, b]) => a.to - b.to || (aKey < bKey ? -1 : 1));
  if (type === 'Find') return [{ key: KEYS.find((one) => users[one]?.email === input.email) ?? null }, model];
  if (type === 'Swap' && users[input.one] && users[input.other])
    [users[input.one], users[input.other]] = [users[input.other], users[input.one]];
  if (type === 'SetUsers') {
    for (const [one, user] of Object.entries(input.users))
      user ? Object.assign(users, { [one]: { ...(user as object) } }) : delete users[one];
    const emails = Object.values(users).map((user) => user.email);
    if (new Set(emails).size < emails.length) return ['email-taken', before];
  }
  if (type === 'Book' && inRoom.find(([, { to }]) => to > input.from)?.[1].from < input.to) return ['taken', before];
  if (type === 'BookIfFree' && inRoom.length >= MOST_BOOKINGS) return ['full', before];
  if (['Book', 'BookIfFree', 'Place'].includes(type))
    bookings[input.key] = { room: input.room, from: input.from, to: input.to };
  if (type === 'Cancel') delete bookings[input.key];
  if (type !== 'TakeFirst') return ['ok', model];
  const [taken = null] = inRoom[0] ?? [];
  delete bookings[taken];
  return [{ key: taken, more: inRoom.length > 1 }, model];
}

const spelt = ({ users, bookings }: Model) =>
  JSON.stringify(KEYS.map((one) => [users[one]?.email, bookings[one]?.room, bookings[one]?.from]));

function explains(model: Model, calls: [string, object, unknown][], final: Model): boolean {
  if (calls.length === 0) return spelt(model) === spelt(final);
  return calls.some(([type, input, outcome], at) => {
    const [expected, next] = alone(model, type, input);
    return JSON.stringify(expected) === JSON.stringify(outcome) && explains(next, calls.toSpliced(at, 1), final);
  });
}

async function check(stores: () => Store[], numRuns: number) {
  const registry = rooms();
  const property = fc.asyncProperty(ROUNDS, async (rounds) => {
    const processes = stores().map((store) => open(store, registry, { retry: { attempts: 20 } }));
    for (const { runtime } of processes) await runtime.migrate();
    let model: Model = { users: {}, bookings: {} };
    for (const calls of rounds) {
      const answered = calls.map(async ([at, [type, input], delay]): Promise<[string, object, unknown]> => {
        // Microtasks shift the calls against each other, the same way in every run.
        for (let left = delay * at; left > 0; left--) await undefined;
        const outcome = await processes[at].send(type, input);
        return [type, input, outcome.ok ? (outcome.result ?? 'ok') : outcome.code];
      });
      const outcomes = await Promise.all(answered);
      const final: Model = { users: {}, bookings: {} };
      for (const [name, records] of Object.entries(final))
        for (const one of KEYS) records[one] = (await processes[0].runtime.read(name, one)) ?? undefined;
      expect(explains(model, outcomes, final), JSON.stringify({ model, outcomes, final })).toBe(true);
      model = JSON.parse(JSON.stringify(final));
    }
    await Promise.all(processes.map(({ runtime }) => runtime.stop()));
  });
  await fc.assert(property, { seed: 14, numRuns, endOnFailure: true });
}

it('finds a serial order for every outcome in memory', () => check(() => Array(3).fill(memory()), 200));

describePostgres('on PostgreSQL', () => {
  it('finds a serial order for every outcome', () =>
    check(() => {
      const schema = freshName();
      return [0, 1, 2].map(() => postgres({ url: postgresUrl, schema }));
    }, 10));
});
