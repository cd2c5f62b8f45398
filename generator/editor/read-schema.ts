import { block, described, either, FLAG, list, named, ref, type Schema, TEXT } from './schema-parts.js';

const path: Schema = { type: 'string', pattern: '^(input|fact|actor|now|state)(\\.|$)' };
const constant = described('A fixed value.', { type: ['string', 'number', 'boolean', 'null'] });
const operand = either(
  path,
  { type: ['number', 'boolean', 'null'] },
  block({ const: constant, optional: described('A path. When it yields null, the filter is dropped.', path) }),
);

export const key: Schema = either(
  path,
  { type: 'array', items: path },
  block({
    parts: described('One key made of several parts, as `key(a, b)` makes it.', list(operand)),
    const: constant,
    fn: described('A function under `keys` in the decide module.', TEXT),
    many: described('The function returns a list of keys.', FLAG),
  }),
);

const filter = block({
  in: described('A path to a list of the values to match.', operand),
  gt: described('Greater than.', operand),
  gte: described('At least.', operand),
  lt: described('Less than.', operand),
  lte: described('At most.', operand),
});

export const ordering: Schema = either(TEXT, list(TEXT));

export const read: Schema = block({
  from: described('The collection to read.', TEXT),
  view: described("One of this capability's views.", TEXT),
  key: described('Which record: a path such as `input.loanId`. A list, or a path with `*`, reads many.', ref('key')),
  shape: described("The fields used of another capability's record. The handler gets no others.", ref('shape')),
  checked: described('`false` skips the version check: for advice only, never for a rule.', FLAG),
  where: described("A page's filter, by field. An index must serve it.", named(either(operand, filter))),
  order: described("A page's order, such as `[dueAt desc]`.", ordering),
  after: described('A path to the `next` of the previous page.', path),
  limit: described(
    "The page's size. In a query it may be a path to a bounded int.",
    either({ type: 'integer', minimum: 1, maximum: 1000 }, path),
  ),
  offset: described('In a query, how many rows to skip.', either({ type: 'integer', minimum: 0 }, path)),
  count: described('In a query, adds the `count` of all matches.', FLAG),
});
