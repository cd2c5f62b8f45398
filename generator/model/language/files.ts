// The top-level keys of the three kinds of spec file.
import * as part from './contract-parts.js';
import {
  ANYTHING,
  block,
  blockOrEmpty,
  either,
  INT,
  KEBAB_CASE,
  list,
  named,
  PASCAL_CASE,
  SHAPE,
  TEXT,
  word,
} from './editor-forms.js';
import { SCENARIO } from './examples.js';
import { type ContractKey, key, NOT_IN_CONTRACT } from './key.js';
import { COLLECTION, COMMAND, intent, QUERY, REACTION, TASK, UPGRADE, VIEW } from './members.js';
import { LONG_FORM } from './shapes.js';

const shapes = key(
  'Named shapes. Those in a `.shapes.yaml` file serve every capability.',
  named(SHAPE),
  NOT_IN_CONTRACT,
);
const fixtures = key('Free-form: a home for anchors.', ANYTHING, NOT_IN_CONTRACT);
const actor = key(
  "In a `.shapes.yaml` file: the actor's fields beside `id` and `roles`.",
  SHAPE,
  part.optional(part.receivedShape),
);

export const TENANCY = {
  members: key(
    "A tenant's collection, whose keys are its members' ids and whose records list their `roles`.",
    TEXT,
    part.optional(part.text),
  ),
  actor: key("The actor's field that names the one tenant of which it is a member.", TEXT, part.optional(part.text)),
};
const tenancy = key(
  "In a `.shapes.yaml` file: who is a member of a tenant. Every capability is then a tenant's, unless it says `scope: global`.",
  { ...block(TENANCY), minProperties: 1, maxProperties: 1 },
  part.optional(part.compact(part.block(TENANCY))),
);

/** A contract holds each entry of `upgrades:` beside the thing that it upgrades. A `version` of 1 is left out. */
const VERSIONED = {
  version: { contract: part.optional(part.number) },
  upgrades: { contract: part.list(part.block(UPGRADE)) },
};

/** A block of named members. `added` has the keys that each of them only has in the contract. */
function members<Own extends Record<string, ContractKey>, Added extends part.Places>(
  description: string,
  keys: Own,
  added: Added,
): ContractKey<part.Part<part.Table<part.Contracted<Own & Added>>>> {
  const mayBeEmpty = !Object.values(keys).some(({ required }) => required);
  const editor = named(mayBeEmpty ? blockOrEmpty(keys) : block(keys));
  return key(description, editor, part.table(part.block({ ...keys, ...added })));
}

const firstFactName = key(
  "The fact's first name, under which it stays in the log.",
  PASCAL_CASE,
  part.optional(part.text),
);
/** Beside its first name stands `payload:`, or else the keys of the payload's shape. */
const RENAMED_FACT = {
  ...block({ ...LONG_FORM, renamedFrom: firstFactName, $renamedFrom: firstFactName }),
  additionalProperties: SHAPE,
};

/** The blocks whose keys are the names that they declare. */
export const DECLARATIONS = {
  shapes,
  owns: members('The collections that only this capability writes.', COLLECTION, VERSIONED),
  emits: key(
    'The facts that it emits, with their payloads.',
    named(either(SHAPE, RENAMED_FACT)),
    part.table(part.block({ renamedFrom: firstFactName, payload: { contract: part.storedShape }, ...VERSIONED })),
  ),
  // A contract lists only what other capabilities handle.
  sends: key(
    'All that it sends or schedules, with the payload. Its own commands need none.',
    named(SHAPE),
    part.table(part.sentShape),
  ),
  commands: members('What it can be asked to do.', COMMAND, VERSIONED),
  reactions: members('What it does when a fact happens, by fact.', REACTION, {}),
  views: members('Tables derived from facts, for queries and pages.', VIEW, {}),
  queries: members('What it can be asked.', QUERY, {}),
  tasks: members('Work with I/O, which runs outside any transaction.', TASK, VERSIONED),
};

export const CAPABILITY_FILE = {
  capability: key("The capability's name, in kebab-case.", KEBAB_CASE, part.text),
  renamedFrom: key(
    "The capability's first name, under which its reactions keep their place in the log.",
    KEBAB_CASE,
    part.optional(part.text),
  ),
  intent,
  scope: key(
    'With `tenancy:`: whether its data lies within one tenant, which is the default, or is shared by all.',
    either(word('tenant', 'Each tenant has its own.'), word('global', 'One for the whole system.')),
    part.optional(part.text),
  ),
  ...DECLARATIONS,
  onRejected: key(
    'By sent command, what its rejection means: `ignore`, or the internal command that then gets its payload. Otherwise it is a dead letter.',
    named(either(word('ignore', 'Nothing more happens.'), PASCAL_CASE)),
    part.table(part.text),
  ),
  // A contract holds these two under each handler's `rejects`, and as `VERSIONED`.
  statuses: key('HTTP status by rejection code. The default is 422.', named(INT), NOT_IN_CONTRACT),
  upgrades: key(
    'The earlier versions of a collection, fact, command or task, oldest first.',
    named(list(block(UPGRADE))),
    NOT_IN_CONTRACT,
  ),
  retired: key('Collections, facts, commands and tasks that were removed on purpose.', list(TEXT), part.names),
  fixtures,
};

export const SHAPES_FILE = { shapes, actor, tenancy, fixtures };

export const SCENARIOS_FILE = {
  scenarios: key('In a `.scenarios.yaml` file: stories that cross capabilities.', list(block(SCENARIO))),
  fixtures,
};

/**
 * The format of `contract.yaml`. Committed contracts outlive the version of Atlas that wrote them, so a key is never
 * renamed or given another meaning, and a new key is optional.
 */
export const CONTRACT = part.block({ ...CAPABILITY_FILE, ...SHAPES_FILE });
