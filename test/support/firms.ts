// A system of tenants with one of everything, and a global capability on the other side of the line.
import { registryOf } from './registry.js';

const work = (version: number) => `
capability: work
fixtures:
  any: &any
    access: user
    overwrites: [staff, notes]
    input:
      key: &text { $type: string, $default: '' }
      nick?: string
      size: { $type: int, $default: 0 }
      at?: instant
    examples: [{ name: runs, input: {}, expect: { writes: [] } }]
  note: &note { from: notes, key: input.key }
owns:
  staff: { record: { roles: [string] } }
  notes:
    record: { nick?: string, size: int, marks: [string] }
    indexes: [[size]]
    unique: [{ fields: [nick], or: nick-taken }]
emits: { Noted: { key: string, size: int } }
sends: { Mark: , Post: , Charge: { cents: int } }
commands:
  Found: { <<: *any, access: guest }
  Dismiss: { <<: *any, access: { roles: [admin] } }
  Hire: { <<: *any, access: { roles: [admin] } }
  Note: { <<: *any, reads: { note: *note }, emits: [Noted], sends: [Post], schedules: [Mark], output: { was: int | null } }
  Forget: *any
  NoteIfFew: { <<: *any, reads: { all: { from: notes, where: { size: { gte: input.size } }, order: [size], limit: 2 } }, rejects: [full] }
  Peek: { <<: *any, reads: { found: { from: notes, limit: 9, checked: false } }, output: { keys: [string] } }
  Buy: { <<: *any, reads: { plan: { from: plans, key: { const: basic }, shape: { cents: int } } }, sends: [Charge] }
  Mark: &marking
    access: internal
    input: { key: string, mark: string }
    reads: { note: *note }
    examples: [{ name: runs, input: { key: a, mark: b }, expect: { writes: [notes/a] } }]
  Sweep: { <<: *marking, input: {}, reads: { note: { from: notes, key: { const: a } } }, every: { cron: '0 3 * * *' }, examples: [{ name: runs, expect: { writes: [] } }] }
reactions:
  Noted: { needs: { key: string, size: int }, reads: { note: { from: notes, key: fact.key } } }
tasks:
  Post: { input: { key: string }, reads: { note: *note }, sends: [Mark], attempts: 1 }
views:
  sizes:
    version: ${version}
    row: { key: string, total: int }
    key: key
    indexes: [[total]]
    on: { Noted: { needs: { key: string, size: int }, key: fact.key } }
queries:
  Notes: &page
    access: user
    input: { after?: string }
    output: { items: json, next: string | null, count: int }
    reads: { page: { from: notes, after: input.after, limit: 2, count: true } }
  BySize: { <<: *page, reads: { page: { from: notes, order: [size desc], after: input.after, limit: 2, count: true } } }
  Rows: { <<: *page, reads: { page: { view: sizes, after: input.after, limit: 2, count: true } } }
  Totals: { <<: *page, reads: { page: { view: sizes, order: [total], after: input.after, limit: 2, count: true } } }
  Row: { access: user, input: { key: string }, output: { found: json }, reads: { found: { view: sizes, key: input.key } } }
  Nick: { access: user, input: { nick: string }, output: { found: json }, reads: { found: { from: notes, by: { nick: input.nick } } } }
  Roles: { access: guest, output: { found: json } }
`;

const billing = (version: number) => `
capability: billing
scope: global
owns:
  plans: { record: { cents: int } }
  bills: { record: { lines: [string] } }
sends: { Mark: { key: string, mark: string } }
commands:
  Price: { access: public, overwrites: [plans], input: { cents: int }, examples: [{ name: runs, input: { cents: 1 }, expect: { writes: [plans/basic] } }] }
  Greet: { access: public, input: { tenant: string }, sends: [Mark], examples: [{ name: runs, input: { tenant: a }, expect: { writes: [] } }] }
  Charge:
    access: internal
    input: { cents: int }
    reads: { bill: { from: bills, key: meta.tenant } }
    sends: [Mark]
    examples: [{ name: runs, input: { cents: 1 }, expect: { writes: [] } }]
reactions:
  Noted: { needs: { size: int }, reads: { bill: { from: bills, key: meta.tenant } } }
views:
  usage: { version: ${version}, row: { tenant: string, sizes: [int] }, key: tenant, on: { Noted: { needs: { size: int }, key: meta.tenant } } }
queries:
  Usage: { access: public, output: { items: json }, reads: { page: { view: usage, limit: 100 } } }
`;

/** A note of this size makes its reaction fail, and one of the next its projection. */
export const [POISON, UNPROJECTABLE] = [13, 14];

const mark = (d, key, note, word) =>
  d.accept({ write: note ? [d.write('notes', key, { ...note, marks: [...note.marks, word] })] : [] });
const bill = (d, { meta, state }, line, more = {}) =>
  d.accept({ write: [d.write('bills', meta.tenant, { lines: [...(state.bill?.lines ?? []), line] })], ...more });
const put = (d, { key, nick, size }, marks = []) => d.write('notes', key, { nick, size, marks });
const page = ({ state }, d) => d.answer({ ...state.page, items: [state.page.keys ?? null, state.page.items] });
const found = ({ state }, d) => d.answer({ found: state.found });

const WORK = {
  commands: {
    Found: ({ actor }, d) => d.accept({ write: [d.write('staff', actor.id, { roles: ['admin'] })] }),
    Hire: ({ input }, d) => d.accept({ write: [d.write('staff', input.key, { roles: [] })] }),
    Dismiss: ({ input }, d) => d.accept({ remove: [d.remove('staff', input.key)] }),
    Note: ({ input, input: { key, size, at }, state }, d) =>
      d.accept({
        write: [put(d, input, state.note?.marks)],
        emit: [d.fact('Noted', { key, size })],
        send: at ? [d.send('Post', { key })] : [],
        schedule: at ? [d.schedule('Mark', { key, mark: 'timer' }, at)] : [],
        result: { was: state.note?.size ?? null },
      }),
    Forget: ({ input }, d) => d.accept({ remove: [d.remove('notes', input.key)] }),
    NoteIfFew: ({ input, state }, d) =>
      state.all.items.length > 1 ? d.reject('full') : d.accept({ write: [put(d, input)] }),
    Peek: ({ state }, d) => d.accept({ result: { keys: state.found.keys } }),
    Buy: ({ state }, d) => d.accept({ send: [d.send('Charge', state.plan)] }),
    Mark: ({ input, state }, d) => mark(d, input.key, state.note, input.mark),
    Sweep: ({ state }, d) => mark(d, 'a', state.note, 'tick'),
  },
  reactions: {
    Noted({ fact, state }, d) {
      if (fact.size === POISON) throw new Error('poison');
      return mark(d, fact.key, state.note, 'reaction');
    },
  },
  views: {
    sizes: {
      Noted({ fact, row }) {
        if (fact.size === UNPROJECTABLE) throw new Error('unprojectable');
        return { key: fact.key, total: (row?.total ?? 0) + fact.size };
      },
    },
  },
  queries: {
    ...Object.fromEntries(['Notes', 'BySize', 'Rows', 'Totals'].map((name) => [name, page])),
    Row: found,
    Nick: found,
    Roles: ({ actor }, d) => d.answer({ found: actor.roles }),
  },
};

const BILLING = {
  commands: {
    Price: ({ input }, d) => d.accept({ write: [d.write('plans', 'basic', input)] }),
    Greet: ({ input }, d) => d.accept({ send: [d.send('Mark', { key: 'a', mark: 'hello' }, input)] }),
    Charge: (context, d) =>
      bill(d, context, `charged ${context.input.cents}`, {
        send: [d.send('Mark', { key: 'a', mark: 'paid' }, { tenant: context.meta.tenant })],
      }),
  },
  reactions: { Noted: (context, d) => bill(d, context, `noted ${context.fact.size}`) },
  views: {
    usage: {
      Noted: ({ fact, row, key, meta }) => ({ tenant: key ?? meta.tenant, sizes: [...(row?.sizes ?? []), fact.size] }),
    },
  },
  queries: { Usage: ({ state }, d) => d.answer(state.page) },
};

const Post = ({ input, state }, t) =>
  t.done({ send: [t.send('Mark', { ...input, mark: `task saw ${state.note?.size}` })] });

/** A later `version` has other views. */
export function firms({ version = 1, tenancy = 'tenancy: { members: staff }', edit = (spec: string) => spec } = {}) {
  return registryOf(
    { spec: edit(work(version)), handlers: WORK, tasks: { Post } },
    { spec: edit(billing(version)), handlers: BILLING },
    { spec: tenancy, file: 'common.shapes.yaml' },
  );
}
