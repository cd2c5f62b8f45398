import { errorRule } from '../diagnostic.js';

export const rules = {
  sqlNotSelect: errorRule({
    code: 'ATLAS126',
    title: '`sql` is not one SELECT that only reads',
    explanation:
      'It holds one statement, which may start with `with`. A write, also inside `with`, `select into`, and a lock such as `for update` are refused.',
  }),
  sqlParameter: errorRule({
    code: 'ATLAS127',
    title: 'A parameter of the SQL is missing, unused or written wrongly',
    explanation:
      'A parameter is written `:name`, and `with` gives its path. Inside a string or a comment, `:name` is only text. See [Parameters](queries.md#parameters).',
  }),
  sqlTable: errorRule({
    code: 'ATLAS128',
    title: 'The SQL names a table that it cannot see',
    explanation:
      "It sees what `tables` lists, under those names and with no schema. That keeps it from other tenants, from undeclared fields, and from the runtime's and PostgreSQL's own tables.",
  }),
  sqlRefused: errorRule({
    code: 'ATLAS129',
    title: 'PostgreSQL does not accept the SQL',
    explanation:
      'The statement is prepared on the embedded database, and its error is shown at its place. See [Tables](queries.md#tables) for the names and types of columns.',
  }),
  sqlRow: errorRule({
    code: 'ATLAS131',
    title: 'The columns of the SQL do not fit `row`',
    explanation:
      'Each column has one field of its name, without regard to case, and of a shape that takes its type. A field whose column can be null is optional or nullable. See [Rows](queries.md#rows).',
  }),
};
