import { ordering } from './read-schema.js';
import {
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
  ref,
  TEXT,
} from './schema-parts.js';

const intent = described('Why this exists, in a sentence. It is shown in the contract and the types.', TEXT);
const input = described('The shape of the input.', ref('shape'));
const output = described('The shape of the result. Whatever it does not declare is cut off.', ref('shape'));
const needs = described('The fields of the fact that this relies on. It gets no others.', ref('shape'));
const reads = described('What is loaded into `state`, by name and in order.', named(ref('read')));
const indexes = described(
  'Lists of fields, such as `[[memberId, dueAt desc]]`. The key ends each one.',
  list(ordering),
);

const access = described(
  'Who may call it.',
  either(
    described('Anyone, signed in or not.', { const: 'public' }),
    described('Any signed-in actor.', { const: 'user' }),
    described('SYSTEM alone, so never over HTTP.', { const: 'internal' }),
    block({ roles: described('An actor with any one of these.', list(TEXT)) }, ['roles']),
  ),
);

const handler: Properties = {
  intent,
  reads,
  rejects: described('Rejection codes that no example shows.', list(KEBAB_CASE)),
  allow: described('Warnings to silence here, such as `ATLAS011`.', list({ type: 'string', pattern: '^ATLAS\\d{3}$' })),
  examples: described('Each becomes a test. What they expect is the contract.', list(ref('example'))),
};

const effects: Properties = {
  emits: described('Facts that no example shows.', list(PASCAL_CASE)),
  sends: described('Sent commands and tasks that no example shows.', list(PASCAL_CASE)),
  schedules: described('Timers that no example shows.', list(PASCAL_CASE)),
};

const every = block(
  {
    cron: described("When, such as '0 3 * * *'.", TEXT),
    zone: described('An IANA name, or minutes east of UTC.', { type: ['string', 'integer'] }),
  },
  ['cron'],
);

const command = block(
  {
    access,
    input,
    output,
    ...handler,
    ...effects,
    every: described('Sends this internal command on a schedule.', every),
  },
  ['access'],
);

const query = block(
  {
    access,
    input,
    output,
    ...handler,
    fresh: described('`false` reads a view as it stands, without catching up.', FLAG),
  },
  ['access'],
);

const collection = block(
  {
    intent,
    record: described('The shape of one record.', ref('shape')),
    indexes,
    renamedFrom: described("The collection's first name, under which its data stays.", TEXT),
  },
  ['record'],
);

const projection = block(
  {
    intent,
    needs,
    key: described('Which row the fact touches, such as `fact.loanId`.', ref('key')),
    examples: described('Each becomes a test.', list(ref('projectionExample'))),
  },
  ['key'],
);

const view = block(
  {
    intent,
    row: described('The shape of one row.', ref('shape')),
    key: described('The field that identifies a row.', TEXT),
    indexes,
    version: described('Raise it to rebuild the view after a change to its projections.', { type: 'integer' }),
    on: described('The facts that it is built from.', named(projection)),
  },
  ['row', 'key'],
);

const task = block({
  intent,
  input,
  reads,
  sends: described('What it may send when done. The default is all that the capability sends.', list(PASCAL_CASE)),
  attempts: described('How often it is tried, with backoff. The default is 10.', { type: 'integer', minimum: 1 }),
  timeout: described('How long one attempt may take. The default is `30s`.', TEXT),
  onFailure: described("The command sent, with the task's input, when it fails for good.", PASCAL_CASE),
});

const upgrade = block(
  {
    intent,
    from: described('The shape of the old version.', ref('shape')),
    examples: described('Each becomes a test.', list(ref('upgradeExample'))),
  },
  ['from'],
);

/** The top-level keys that only a capability's file has, beside `capability` itself. */
export const capabilityBlocks: Properties = {
  intent,
  owns: described('The collections that only this capability writes.', named(collection)),
  emits: described('The facts that it emits, with their payloads.', named(ref('shape'))),
  sends: described(
    'All that it sends or schedules, with the payload. Its own commands need none.',
    named(ref('shape')),
  ),
  statuses: described('HTTP status by rejection code. The default is 422.', named({ type: 'integer' })),
  commands: described('What it can be asked to do.', named(command)),
  reactions: described(
    'What it does when a fact happens, by fact.',
    named(orEmpty(block({ needs, ...handler, ...effects }))),
  ),
  views: described('Tables derived from facts, for queries and pages.', named(view)),
  queries: described('What it can be asked.', named(query)),
  tasks: described('Work with I/O, which runs outside any transaction.', named(orEmpty(task))),
  upgrades: described(
    'The earlier versions of a collection, fact, command or task, oldest first.',
    named(list(upgrade)),
  ),
  retired: described('Collections, facts, commands and tasks that were removed on purpose.', list(TEXT)),
};
