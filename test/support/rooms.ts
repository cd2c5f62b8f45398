// A system with a rule of each kind: unique values, a range that must not overlap, and a limit on a count.
import { registryOf } from './registry.js';

const spec = ({ unique, checked, upgraded }: Required<Variant>) => `
capability: rooms
fixtures:
  any: &any
    access: public
    overwrites: [users, bookings]
    examples: [{ name: runs, input: {}, expect: { writes: [] } }]
  text: &text { $type: string, $default: '' }
  int: &int { $type: int, $default: 0 }
shapes:
  User: { email?: sensitive string, team?: string, nick?: string${upgraded ? ', tier: *int' : ''} }
  Booking: { room: string, from: int, to: int }
owns:
  users:
    record: User
    ${unique ? 'unique: [{ fields: [email], fold: true, or: email-taken }, { fields: [team, nick], or: nick-taken }]' : ''}
  bookings: { record: Booking, indexes: [[room, to]] }
${upgraded ? 'upgrades: { users: [{ from: { email?: sensitive string, team?: string, nick?: string }, examples: [{ name: keeps, value: {}, expect: { tier: 0 } }] }] }' : ''}
sends: { Enrol: }
${unique ? 'queries: { Team: { access: public, input: { nick: string }, output: { team?: string }, reads: { user: { from: users, by: { nick: input.nick, team: { const: red } } } } } }' : ''}
commands:
  SetUsers: { <<: *any, input: { users: { $type: { $map: User | null }, $default: {} } }, rejects: [email-taken, nick-taken] }
  Swap:
    <<: *any
    input: { one: *text, other: *text }
    reads: { one: { from: users, key: input.one }, other: { from: users, key: input.other } }
  Invite: { <<: *any, input: { key: *text, nick: *text }, sends: [Enrol] }
  Enrol: { access: internal, input: { key: string, nick: string }, examples: [{ name: runs, input: { key: a, nick: b }, expect: { writes: [users/a] } }] }
  Find:
    <<: *any
    input: { email: { $type: sensitive string, $default: '' } }
    output: { key: string | null }
    ${unique ? 'reads: { user: { from: users, by: { email: input.email } } }' : ''}
  Book:
    <<: *any
    input: &slot { key: *text, room: *text, from: *int, to: *int }
    reads:
      clash: { from: bookings, where: { room: input.room, to: { gt: input.from } }, order: [to], limit: 1, checked: ${checked} }
    rejects: [taken]
  BookIfFree:
    <<: *any
    input: *slot
    reads: { all: { from: bookings, where: { room: input.room }, order: [to], limit: ${MOST_BOOKINGS}, checked: ${checked} } }
    rejects: [full]
  Place: { <<: *any, input: *slot }
  Cancel: { <<: *any, input: { key: *text } }
  TakeFirst:
    <<: *any
    input: { room: *text }
    output: { key: string | null, more: boolean }
    reads: { first: { from: bookings, where: { room: input.room }, order: [to], limit: 1, checked: ${checked} } }
`;

export interface Variant {
  unique?: boolean;
  checked?: boolean;
  upgraded?: boolean;
}

export const MOST_BOOKINGS = 3;

const place = ({ key, ...booking }, d) => d.accept({ write: [d.write('bookings', key, booking)] });

const commands = {
  SetUsers({ input }, d) {
    const users = Object.entries(input.users);
    return d.accept({
      write: users.filter(([, user]) => user).map(([key, user]) => d.write('users', key, user)),
      remove: users.filter(([, user]) => !user).map(([key]) => d.remove('users', key)),
    });
  },
  Swap: ({ input, state: { one, other } }, d) =>
    d.accept({ write: one && other ? [d.write('users', input.one, other), d.write('users', input.other, one)] : [] }),
  Invite: ({ input }, d) => d.accept({ send: [d.send('Enrol', input)] }),
  Enrol: ({ input: { key, nick } }, d) => d.accept({ write: [d.write('users', key, { team: 'red', nick })] }),
  Find: ({ state }, d) => d.accept({ result: { key: state.user?.$key ?? null } }),
  Book: ({ input, state }, d) => (state.clash.items[0]?.from < input.to ? d.reject('taken') : place(input, d)),
  BookIfFree: ({ input, state }, d) => (state.all.items.length >= MOST_BOOKINGS ? d.reject('full') : place(input, d)),
  Place: ({ input }, d) => place(input, d),
  Cancel: ({ input }, d) => d.accept({ remove: [d.remove('bookings', input.key)] }),
  TakeFirst({ state: { first } }, d) {
    const [key = null] = first.keys;
    return d.accept({ remove: key ? [d.remove('bookings', key)] : [], result: { key, more: first.next !== null } });
  },
};

const queries = { Team: ({ state }, q) => q.answer({ team: state.user?.team }) };

export function rooms({ unique = true, checked = true, upgraded = false }: Variant = {}) {
  const upgrades = { users: [(user) => ({ ...user, tier: 0 })] };
  return registryOf({ spec: spec({ unique, checked, upgraded }), handlers: { commands, queries, upgrades } });
}
