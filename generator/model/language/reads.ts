// The keys of a read, of its `key` and of its filters.
import * as part from './contract-parts.js';
import { block, either, FLAG, INT, list, named, ref, type Schema, SHAPE, TEXT } from './editor-forms.js';
import { key } from './key.js';

export const LARGEST_PAGE = 1000;

export const ORDERING = either(TEXT, list(TEXT));
const PATH: Schema = { ...TEXT, pattern: '^(input|fact|actor|now|state)(\\.|$)' };

/** The long forms of a value to compare with. */
export const OPERAND = {
  const: key('A fixed value.', { type: ['string', 'number', 'boolean', 'null'] }),
  optional: key('A path. When it yields null, the filter is dropped.', PATH),
};
const ANY_OPERAND = either(PATH, { type: ['number', 'boolean', 'null'] }, block(OPERAND));

export const COMPARISONS = {
  in: key('A path to a list of the values to match.', ANY_OPERAND),
  gt: key('Greater than.', ANY_OPERAND),
  gte: key('At least.', ANY_OPERAND),
  lt: key('Less than.', ANY_OPERAND),
  lte: key('At most.', ANY_OPERAND),
};
const ANY_FILTER = either(ANY_OPERAND, block(COMPARISONS));

export const READ_KEY = {
  parts: key('One key made of several parts, as `key(a, b)` makes it.', list(ANY_OPERAND)),
  const: OPERAND.const,
  fn: key('A function under `keys` in the decide module.', TEXT),
  many: key('The function returns a list of keys.', FLAG),
};
export const ANY_READ_KEY = either(PATH, { type: 'array', items: PATH }, block(READ_KEY));

/** Any one of these makes the read a page. */
export const PAGE = {
  where: key("A page's filter, by field. An index must serve it.", named(ANY_FILTER), part.table(part.json)),
  order: key("A page's order, such as `[dueAt desc]`.", ORDERING, part.names),
  after: key('A path to the `next` of the previous page.', PATH, part.optional(part.text)),
  limit: key(
    "The page's size. In a query it may be a path to a bounded int.",
    either({ ...INT, minimum: 1, maximum: LARGEST_PAGE }, PATH),
    part.optional(part.json),
  ),
  offset: key('In a query, how many rows to skip.', either({ ...INT, minimum: 0 }, PATH), part.optional(part.json)),
  count: key('In a query, adds the `count` of all matches.', FLAG, part.optional(part.flag)),
};

export const READ = {
  from: key('The collection to read.', TEXT, part.optional(part.text)),
  view: key("One of this capability's views.", TEXT, part.optional(part.text)),
  key: key(
    'Which record: a path such as `input.loanId`. A list, or a path with `*`, reads many.',
    ref('key'),
    part.optional(part.json),
  ),
  shape: key(
    "The fields used of another capability's record. The handler gets no others.",
    SHAPE,
    part.optional(part.receivedShape),
  ),
  checked: key('`false` skips the version check: for advice only, never for a rule.', FLAG, part.optional(part.flag)),
  ...PAGE,
};
