// The keys of examples and of scenarios. No contract holds them.
import {
  ANYTHING,
  block,
  blockOrEmpty,
  either,
  FLAG,
  KEBAB_CASE,
  list,
  named,
  PASCAL_CASE,
  type Schema,
  TEXT,
} from './editor-forms.js';
import { type Key, key, required } from './key.js';

const MATCHERS = list({ type: 'object' });

const REJECTION = {
  rejects: key('The decision rejects with exactly this code.', KEBAB_CASE),
  params: key("The rejection's params match.", ANYTHING),
};

const EFFECTS = {
  emits: key('Exactly these facts, in order.', list(PASCAL_CASE)),
  sends: key('Exactly these commands and tasks, in order.', list(PASCAL_CASE)),
  schedules: key('Exactly these timers, in order.', list(PASCAL_CASE)),
  writes: key('Exactly these `collection/key` are written.', list(TEXT)),
  removes: key('Exactly these `collection/key` are removed.', list(TEXT)),
  facts: key('One matcher for each fact: its `type` and fields of its payload.', MATCHERS),
  sent: key('One matcher for each sent command: its `type` and fields of its payload.', MATCHERS),
  scheduled: key('One matcher for each timer: its `type`, its `at` and fields of its payload.', MATCHERS),
  records: key('From `collection/key` to a matcher of the written value.', named(ANYTHING)),
};

const result = key('The result or answer matches.', ANYTHING);

/** The keys of `expect`, by what is being tested. */
export const EXPECT = {
  command: { ...REJECTION, ...EFFECTS, result },
  reaction: { ...REJECTION, ...EFFECTS },
  query: { ...REJECTION, result },
  projection: { row: key('A matcher, or null for no row.', ANYTHING) },
};

const title = key('What this shows. It becomes the name of the test.', TEXT);
const name = required('Say what it shows: `name: refuses a blocked member`.', title);
const now = key('The clock, as an instant. The default is 2026-01-01T00:00:00Z.', TEXT);
const state = key('The value of each read. One that is left out is null.', named(ANYTHING));
const input = key('The input of the command or query. For a task, a matcher that picks a pending one.', ANYTHING);
const fact = key('The fields of the fact that `needs` declares.', ANYTHING);
const actor = key('Who acts: `{ id, roles }`, or null for nobody. Left out, it is SYSTEM.', {
  type: ['object', 'null'],
  properties: { id: TEXT, roles: list(TEXT) },
});

const meta = key('Any of the fields of `meta`. By default the message begins a chain, now, by the actor.', {
  type: ['object', 'null'],
  properties: {
    id: TEXT,
    at: TEXT,
    rootId: TEXT,
    by: { type: ['string', 'null'] },
    tenant: { type: ['string', 'null'] },
  },
});
const others = key(
  'From `collection/key` to a stored record that is not read, and holds its unique values.',
  named(ANYTHING),
);

function expecting(description: string, editor: Schema): Key {
  return required('Say what should come of it, under `expect:`.', key(description, editor));
}

const expect = expecting('What must come of it. A key that is left out is not checked.', block(EXPECT.command));

/** An example of a command or a query. */
export const CALL_EXAMPLE = { name, actor, now, meta, state, others, input, expect };
export const REACTION_EXAMPLE = { name, actor, now, meta, state, others, fact, expect };

export const PROJECTION_EXAMPLE = {
  name,
  row: key('The row before the fact. Left out, there is none.', ANYTHING),
  fact,
  at: key('When the fact happened.', TEXT),
  now,
  meta,
  key: key('Which row, where the fact touches several.', ANYTHING),
  expect: expecting('The row afterwards.', block(EXPECT.projection)),
};

export const UPGRADE_EXAMPLE = {
  name,
  value: required('Give a value of the old shape, under `value:`.', key('A value of the old version.', ANYTHING)),
  expect: expecting('A matcher of the upgraded value.', ANYTHING),
};

const CONSUMERS = either(TEXT, list(TEXT));

const outcome = key('What must come of the step. Without it, the step must be accepted.', ANYTHING);
const save = key('Keeps the result, for later steps to use as `{ $saved: name.field }`.', TEXT);
const tenant = key("The tenant of this step, in place of the scenario's.", either(TEXT, { type: 'object' }));
const CALL = { actor, input, expect: outcome, save, tenant };

/** The keys of each kind of step. The first says what the step does. */
export const STEPS = {
  dispatch: { dispatch: key('Dispatches this command.', PASCAL_CASE), ...CALL },
  query: { query: key('Asks this query.', PASCAL_CASE), ...CALL },
  record: {
    record: key('Looks at `collection/key`. It may be expected to be null.', ANYTHING),
    expect: outcome,
    save,
    tenant,
  },
  advance: { advance: key('Moves the clock on, such as `8d`. Timers fire in order.', TEXT) },
  task: {
    task: key('Answers the oldest pending task of this type.', PASCAL_CASE),
    input,
    expect: outcome,
    send: key('The commands that the task sends: `type` and the payload.', MATCHERS),
    fail: key('The task fails for good.', FLAG),
    retry: key('This attempt fails, and the task stays pending.', FLAG),
    repeat: key('Gives this answer for as long as such a task is pending.', FLAG),
    save,
    tenant,
  },
  hold: { hold: key('Holds back deliveries to these capabilities, or `$timers`, until `release`.', CONSUMERS) },
  release: { release: key('Lets held deliveries go on.', CONSUMERS) },
  deliver: { deliver: key('Delivers the next message of one held capability, or of `$timers`.', TEXT) },
};

/** The keys of `expect` in a `task` step. */
export const TASK_EXPECT = { input, state };

const ANY_STEP: Schema = {
  ...block(Object.assign({}, ...Object.values(STEPS))),
  if: { anyOf: [{ required: ['dispatch'] }, { required: ['query'] }] },
  // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
  then: { properties: { expect: { description: expect.description, ...blockOrEmpty(EXPECT.command) } } },
};

export const SCENARIO = {
  name: required('Say what it shows: `name: a loan kept too long is flagged`.', title),
  now,
  tenant: key('With `tenancy:`: the tenant of the steps that name none.', TEXT),
  invariants: key("`false` leaves the project's invariants unchecked here.", FLAG),
  steps: required(
    'List what happens under `steps:`, such as `- { dispatch: Borrow, input: { … } }`.',
    key('What happens, in order. Everything is delivered after each step.', list(ANY_STEP)),
  ),
};
