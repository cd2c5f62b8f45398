// A small system for forced races. Each command is one pattern of reads and writes over numbered cells.
import { registryOf } from '../../support/registry.js';

const CELLS = `
capability: cells
fixtures:
  command: &command
    access: public
    input:
      key: { $type: string, $default: a }
      other: { $type: string, $default: b }
      text: { $type: string, $default: '' }
      n: { $type: int, $default: 0 }
      at?: instant
      secret?: sensitive string
    emits: [Changed]
    examples: [{ name: is accepted, input: {}, expect: { emits: [Changed] } }]
  cell: &cell { from: cells, key: input.key }
  other: &other { from: cells, key: input.other }
owns:
  cells: { record: { n: int, text?: string, secret?: sensitive string, extra?: json } }
emits:
  Changed: { key: string, n: int, text: string }
sends:
  Say: { text: string }
  Work: { text: string }
commands:
  Add: { <<: *command, reads: { cell: *cell }, output: { n: int } }
  Put: *command
  Remove: *command
  Both: { <<: *command, reads: { cell: *cell, other: *other } }
  Copy: { <<: *command, reads: { other: *other } }
  Peek: { <<: *command, reads: { other: { <<: *other, checked: false } } }
  Claim: { <<: *command, reads: { cell: *cell, other: *other }, rejects: [taken] }
  Follow: { <<: *command, reads: { cell: *cell, next: { from: cells, key: state.cell.text } }, rejects: [unequal] }
  Everything: { <<: *command, reads: { cell: *cell }, sends: [Say], schedules: [Say] }
  Remind: { <<: *command, schedules: [Say] }
  Order: { <<: *command, sends: [Work] }
views:
  latest:
    row: { key: string, text: string, changes: int }
    key: key
    indexes: [[text]]
    on:
      Changed: { needs: { key: string, text: string }, key: fact.key }
queries:
  Latest: &latest
    access: public
    input: {}
    output: { rows: [{ key: string, changes: int }] }
    reads: { page: { view: latest, order: [text], limit: 1000 } }
  LatestAsItStands: { <<: *latest, fresh: false }
`;

const ECHO = `
capability: echo
fixtures:
  said: &said { from: said, key: { const: all } }
  cell: &cell { from: cells, key: { const: watched }, shape: { n: int } }
  example: &example [{ name: is accepted, input: { text: a }, expect: { writes: [said/all] } }]
owns:
  said: { record: { lines: [string] } }
sends:
  Say:
commands:
  Say: { access: internal, input: { text: string }, reads: { said: *said }, sends: [Say], examples: *example }
  Watch: { access: public, input: { text: string }, reads: { said: *said, cell: *cell }, examples: *example }
reactions:
  Changed:
    needs: { key: string, n: int, text: string }
    reads: { said: *said, cell: *cell }
    rejects: [not-interested]
    sends: [Say]
`;

const jobs = (settings: string) => `
capability: jobs
sends:
  Say: { text: string }
  GiveUp:
commands:
  GiveUp:
    access: internal
    input: { text: string }
    examples: [{ name: says so, input: { text: a }, expect: { sends: [Say] } }]
tasks:
  Work: { input: { text: string }, onFailure: GiveUp, ${settings} }
`;

export function put(d, { key, text, secret }, n: number, more = {}) {
  const write = [d.write('cells', key, { n, text, ...(secret && { secret }) })];
  return d.accept({ write, emit: [d.fact('Changed', { key, n, text })], ...more });
}

export function say(state, d, line: string, more = {}) {
  return d.accept({ write: [d.write('said', 'all', { lines: [...(state.said?.lines ?? []), line] })], ...more });
}

const next = (cell) => (cell?.n ?? 0) + 1;

const HANDLERS = {
  Add: ({ input, state }, d) => put(d, input, next(state.cell), { result: { n: next(state.cell) } }),
  Put: ({ input }, d) => put(d, input, input.n),
  Remove: ({ input }, d) => d.accept({ remove: [d.remove('cells', input.key)] }),
  Both: ({ input: { key, other }, state }, d) =>
    d.accept({
      write: [d.write('cells', key, { n: next(state.cell) }), d.write('cells', other, { n: next(state.other) })],
    }),
  Copy: ({ input, state }, d) => put(d, input, state.other?.n ?? -1),
  Peek: ({ input, state }, d) => put(d, input, state.other?.n ?? -1),
  Claim: ({ input, state }, d) => (state.cell || state.other ? d.reject('taken') : put(d, input, 1)),
  Follow: ({ state: { cell, next } }, d) =>
    cell.n === (next?.n ?? 0) ? put(d, { key: cell.text, text: '', secret: '' }, cell.n + 1) : d.reject('unequal'),
  Everything: ({ input, state, now }, d) =>
    put(d, input, next(state.cell), {
      remove: [d.remove('cells', input.other)],
      send: [d.send('Say', { text: 'sent' })],
      schedule: [d.schedule('Say', { text: 'timer' }, now)],
    }),
  Remind: ({ input: { text, at } }, d) => d.accept({ schedule: [d.schedule('Say', { text }, at)] }),
  Order: ({ input: { text } }, d) => d.accept({ send: [d.send('Work', { text })] }),
  Say: ({ input, state }, d) => say(state, d, input.text),
  Watch: ({ state }, d) => say(state, d, `watched=${state.cell?.n}`),
  GiveUp: ({ input }, d) => d.accept({ send: [d.send('Say', { text: `gave up ${input.text}` })] }),
  Changed: ({ fact, state }, d) => say(state, d, `${fact.key}=${fact.n}`),
  latest: ({ fact, row }) => ({ ...fact, changes: (row?.changes ?? 0) + 1 }),
  Work: async ({ input }, t) => t.done({ send: [t.send('Say', { text: `did ${input.text}` })] }),
};

export interface Variant {
  /** In place of the usual ones, by name. */
  // biome-ignore lint/suspicious/noExplicitAny: nothing is generated, so handlers have no types
  handlers?: Record<string, (context: any, d: any) => unknown>;
  queries?: Variant['handlers'];
  task?: string;
  /** Further capabilities. */
  more?: Parameters<typeof registryOf>;
  /** Replacements in the specs' text. */
  edits?: [from: string | RegExp, to: string][];
}

export function lab({ handlers, queries, more = [], task = 'attempts: 2, timeout: 60s', edits = [] }: Variant = {}) {
  const all = { ...HANDLERS, ...handlers };
  const Latest = ({ state }, d) => d.answer({ rows: state.page.items });
  const views = { latest: { Changed: all.latest } };
  const module = { commands: all, reactions: all, views, queries: { Latest, LatestAsItStands: Latest, ...queries } };
  const edited = (spec: string) => edits.reduce((text, [from, to]) => text.replaceAll(from, to), spec);
  return registryOf(
    ...[CELLS, ECHO, jobs(task)].map((spec) => ({ spec: edited(spec), handlers: module, tasks: all })),
    ...more,
  );
}
