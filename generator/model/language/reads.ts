// The keys of a read, of its `key` and of its filters.
import * as part from './contract-parts.js';
import {
  block,
  blockOrEmpty,
  either,
  FLAG,
  INT,
  KEBAB_CASE,
  list,
  named,
  ref,
  type Schema,
  SHAPE,
  TEXT,
} from './editor-forms.js';
import { key, required } from './key.js';

export const LARGEST_PAGE = 1000;
export const MOST_SQL_ROWS = 10_000;

export const ORDERING = either(TEXT, list(TEXT));
const PATH: Schema = { ...TEXT, pattern: '^(input|fact|actor|now|meta|state)(\\.|$)' };

/** The long forms of a value to compare with. */
export const OPERAND = {
  const: key('A fixed value.', { type: ['string', 'number', 'boolean', 'null'] }),
  optional: key('A path. When it yields null, the filter is dropped.', PATH),
};
const ANY_OPERAND = either(PATH, { type: ['number', 'boolean', 'null'] }, block(OPERAND));

const FUNCTION = key('A function under `keys` in the decide module.', TEXT);

/** A filter's value may also be computed. */
export const FILTER_OPERAND = { ...OPERAND, fn: FUNCTION };
const ANY_VALUE = either(PATH, { type: ['number', 'boolean', 'null'] }, block(FILTER_OPERAND));

export const COMPARISONS = {
  in: key('A path to a list of the values to match.', ANY_VALUE),
  gt: key('Greater than.', ANY_VALUE),
  gte: key('At least.', ANY_VALUE),
  lt: key('Less than.', ANY_VALUE),
  lte: key('At most.', ANY_VALUE),
  prefix: key('A text that starts with this. Case counts, and every text starts with the empty one.', ANY_VALUE),
};
const ANY_FILTER = either(ANY_VALUE, block(COMPARISONS));

export const READ_KEY = {
  parts: key('One key made of several parts, as `key(a, b)` makes it.', list(ANY_OPERAND)),
  const: OPERAND.const,
  fn: FUNCTION,
  many: key('The function returns a list of keys.', FLAG),
};
export const ANY_READ_KEY = either(PATH, { type: 'array', items: PATH }, block(READ_KEY));

/** Any one of these makes the read a page. */
export const PAGE = {
  where: key("A page's filter, by field. An index must serve it.", named(ANY_FILTER), part.table(part.json)),
  order: key("A page's order, such as `[dueAt desc]`.", ORDERING, part.names),
  after: key('A path to the `next` of the previous page.', PATH, part.optional(part.text)),
  limit: key(
    `The most rows to give: up to ${LARGEST_PAGE} of a page, or ${MOST_SQL_ROWS} of SQL. In a query it may be a path to a bounded int.`,
    either({ ...INT, minimum: 1, maximum: MOST_SQL_ROWS }, PATH),
    part.optional(part.json),
  ),
  offset: key('In a query, how many rows to skip.', either({ ...INT, minimum: 0 }, PATH), part.optional(part.json)),
  count: key('In a query, adds the `count` of all matches.', FLAG, part.optional(part.flag)),
};

export const OWNER = {
  field: required(
    "Name the field that holds the owner's id, as in `field: customerId`.",
    key("The field that must equal the actor's id.", TEXT, part.text),
  ),
  unless: key('Roles that pass without being the owner.', list(TEXT), part.names),
  or: key(
    "The code for someone who is not the owner. The default is the read's `or`.",
    KEBAB_CASE,
    part.optional(part.text),
  ),
};

/** They reject before the handler runs. */
export const GUARDS = {
  or: key('Rejects with this code when the record is absent.', KEBAB_CASE, part.optional(part.text)),
  absent: key('Rejects with this code when the record is present.', KEBAB_CASE, part.optional(part.text)),
  owner: key(
    "Rejects unless this field of the record equals the actor's id.",
    either(TEXT, block(OWNER)),
    part.optional(part.compact(part.block(OWNER))),
  ),
};

export const SQL_TABLE = {
  from: key('The collection, if the SQL calls it by another name.', TEXT, part.optional(part.text)),
  view: key("One of this capability's views.", TEXT, part.optional(part.text)),
  shape: key(
    "The fields used of another capability's records. The SQL sees no others.",
    SHAPE,
    part.optional(part.receivedShape),
  ),
};

/** Any one of these makes the read a SQL read. */
export const SQL = {
  sql: key('In a query, one SELECT. A parameter is written `:name`.', TEXT, part.optional(part.text)),
  tables: key(
    'All that the SQL can see, under the names that it uses.',
    named(blockOrEmpty(SQL_TABLE)),
    part.optional(part.table(part.compact(part.block(SQL_TABLE)))),
  ),
  with: key('The path of each parameter of the SQL.', named(PATH), part.optional(part.json)),
  row: key("The shape of one row of the SQL's result.", SHAPE, part.optional(part.receivedShape)),
};

export const READ = {
  from: key('The collection to read.', TEXT, part.optional(part.text)),
  view: key("One of this capability's views.", TEXT, part.optional(part.text)),
  key: key(
    'Which record: a path such as `input.loanId`. A list, or a path with `*`, reads many.',
    ref('key'),
    part.optional(part.json),
  ),
  by: key(
    "Which record, by all fields of one entry of the collection's `unique`. Its key comes as `$key`.",
    named(ANY_OPERAND),
    part.optional(part.json),
  ),
  shape: key(
    "The fields used of another capability's record. The handler gets no others.",
    SHAPE,
    part.optional(part.receivedShape),
  ),
  checked: key('`false` skips the check at commit: for advice only, never for a rule.', FLAG, part.optional(part.flag)),
  ...GUARDS,
  ...SQL,
  ...PAGE,
};
