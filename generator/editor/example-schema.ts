import {
  ANYTHING,
  block,
  described,
  either,
  FLAG,
  KEBAB_CASE,
  list,
  named,
  orEmpty,
  PASCAL_CASE,
  type Properties,
  type Schema,
  TEXT,
} from './schema-parts.js';

const name = described('What this shows. It becomes the name of the test.', TEXT);
const now = described('The clock, as an instant. The default is 2026-01-01T00:00:00Z.', TEXT);
const input = described('The input of the command or query. For a task, a matcher that picks a pending one.', ANYTHING);
const fact = described('The fields of the fact that `needs` declares.', ANYTHING);
const actor = described('Who acts: `{ id, roles }`, or null for nobody. Left out, it is SYSTEM.', {
  type: ['object', 'null'],
  properties: { id: TEXT, roles: list(TEXT) },
});
const matchers = list({ type: 'object' });

const expectations: Properties = {
  rejects: described('The decision rejects with exactly this code.', KEBAB_CASE),
  params: described("The rejection's params match.", ANYTHING),
  emits: described('Exactly these facts, in order.', list(PASCAL_CASE)),
  sends: described('Exactly these commands and tasks, in order.', list(PASCAL_CASE)),
  schedules: described('Exactly these timers, in order.', list(PASCAL_CASE)),
  writes: described('Exactly these `collection/key` are written.', list(TEXT)),
  removes: described('Exactly these `collection/key` are removed.', list(TEXT)),
  facts: described('One matcher for each fact: its `type` and fields of its payload.', matchers),
  sent: described('One matcher for each sent command: its `type` and fields of its payload.', matchers),
  scheduled: described('One matcher for each timer: its `type`, its `at` and fields of its payload.', matchers),
  records: described('From `collection/key` to a matcher of the written value.', named(ANYTHING)),
  result: described('The result or answer matches.', ANYTHING),
};

const expect = described('What must come of it. A key that is left out is not checked.', block(expectations));

export const example: Schema = block(
  {
    name,
    actor,
    now,
    state: described('The value of each read. One that is left out is null.', named(ANYTHING)),
    input,
    fact,
    expect,
  },
  ['name', 'expect'],
);

export const projectionExample: Schema = block(
  {
    name,
    fact,
    row: described('The row before the fact. Left out, there is none.', ANYTHING),
    at: described('When the fact happened.', TEXT),
    now,
    key: described('Which row, where the fact touches several.', ANYTHING),
    expect: described('The row afterwards.', block({ row: described('A matcher, or null for no row.', ANYTHING) })),
  },
  ['name', 'expect'],
);

export const upgradeExample: Schema = block(
  {
    name,
    value: described('A value of the old version.', ANYTHING),
    expect: described('A matcher of the upgraded value.', ANYTHING),
  },
  ['name', 'value', 'expect'],
);

const consumers = either(TEXT, list(TEXT));

const step = {
  ...block({
    dispatch: described('Dispatches this command.', PASCAL_CASE),
    query: described('Asks this query.', PASCAL_CASE),
    advance: described('Moves the clock on, such as `8d`. Timers fire in order.', TEXT),
    record: described('Looks at `collection/key`. It may be expected to be null.', ANYTHING),
    task: described('Answers the oldest pending task of this type.', PASCAL_CASE),
    actor,
    input,
    expect: described('What must come of the step. Without it, the step must be accepted.', ANYTHING),
    save: described('Keeps the result, for later steps to use as `{ $saved: name.field }`.', TEXT),
    send: described('The commands that the task sends: `type` and the payload.', matchers),
    fail: described('The task fails for good.', FLAG),
    repeat: described('Gives this answer for as long as such a task is pending.', FLAG),
    retry: described('This attempt fails, and the task stays pending.', FLAG),
    hold: described('Holds back deliveries to these capabilities, or `$timers`, until `release`.', consumers),
    release: described('Lets held deliveries go on.', consumers),
    deliver: described('Delivers the next message of one held capability, or of `$timers`.', TEXT),
  }),
  if: { anyOf: [{ required: ['dispatch'] }, { required: ['query'] }] },
  // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
  then: { properties: { expect: orEmpty(expect) } },
};

export const scenario: Schema = block(
  {
    name,
    now,
    invariants: described("`false` leaves the project's invariants unchecked here.", FLAG),
    steps: described('What happens, in order. Everything is delivered after each step.', list(step)),
  },
  ['name', 'steps'],
);
