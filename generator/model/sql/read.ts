// A read with `sql`. What only a database can tell of it is checked in `check/sql/`.
import { resolve, type ScopedShape } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import type { Findings } from '../../diagnostics/findings.js';
import { SPEC_LIMITS } from '../../diagnostics/limits.js';
import { quote } from '../../diagnostics/wording.js';
import { type Entry, type Named, readsAs, type YamlNode } from '../../load/nodes.js';
import { spanIn } from '../../load/places.js';
import { readEntries, readString } from '../../load/readers.js';
import type { Block } from '../block.js';
import { MOST_SQL_ROWS, type READ, SQL } from '../language/reads.js';
import type { SqlRead } from '../model.js';
import { readLimit } from '../reads/pages.js';
import type { PathScope } from '../reads/paths.js';
import { fieldPlaces, isUnknown, spell } from '../shapes/inspect.js';
import { lostText } from './lost-text.js';
import { type Bound, bind } from './parameters.js';
import { firstSlip } from './statement.js';
import { LONGEST_NAME, readTables } from './tables.js';
import { tokensOf } from './tokens.js';

type ReadBlock = Block<keyof typeof READ>;

const INSTEAD: Readonly<Record<string, string>> = {
  from: 'List the collection under `tables`.',
  view: 'List it under `tables`, as `name: { view: name }`.',
  shape: 'Give it to its table under `tables`. The shape of the result is `row`.',
  where: 'Filter in the SQL.',
  order: 'Write `order by` in the SQL.',
  offset: 'Write `offset :name` in the SQL.',
  after: 'To go on from a row, pass its values under `with`, and compare them in the SQL.',
  count: 'Select `count(*) over ()`, or count in a read of its own.',
};

function readText(scope: PathScope, node: YamlNode, block: ReadBlock): Bound | undefined {
  const { findings } = scope;
  const entries = readEntries(findings, block.get('with'), '`with`');
  const sql = readString(findings, node, '`sql`');
  if (sql === undefined || node.kind !== 'scalar') return undefined;
  if (sql.length > SPEC_LIMITS.sqlLength) {
    const message = `this SQL is past the limit of ${SPEC_LIMITS.sqlLength.toLocaleString('en-US')} characters`;
    return findings.report(rules.limit, spanIn(node, 0, 1), { message, help: 'Split it into several reads.' });
  }
  if (sql.includes('\0')) {
    const wording = { message: 'SQL cannot hold the character U+0000', help: 'Remove it.' };
    return findings.report(rules.sqlRefused, spanIn(node, sql.indexOf('\0'), sql.indexOf('\0') + 1), wording);
  }
  const all = tokensOf(sql);
  const lost = lostText(node, all);
  if (lost) return findings.add(lost);
  const tokens = all.slice(0, all.findLastIndex(({ text }) => text !== ';') + 1);
  if (tokens.length === 0) {
    const wording = { message: '`sql` holds no statement', help: 'Write a SELECT.' };
    return findings.report(rules.sqlNotSelect, block.entry('sql')?.at ?? node.at, wording);
  }
  const slip = firstSlip(
    tokens,
    entries.map(({ key }) => key),
  );
  if (!slip) return bind(scope, node, tokens, entries, block.whole && readsAs(block.get('with'), 'map'));
  const { rule, start, end, ...wording } = slip;
  return findings.report(rule, spanIn(node, start, end), wording);
}

function checkRow(findings: Findings, { at }: Entry, { shape, named }: ScopedShape): boolean {
  const root = resolve(shape, named);
  if (isUnknown(root)) return false;
  if (root.kind !== 'object' || root.nullable || root.fields.length === 0) {
    const message = `\`row\` must be an object with a field for each column, but is ${quote(spell(root))}`;
    const help = 'Describe one row, as in `row: { name: string }`. The state has the list of them as `items`.';
    return findings.report(rules.sqlRow, at, { message, help }) ?? false;
  }
  const taken = new Map<string, string>();
  for (const field of root.fields) {
    const first = taken.get(field.name.toLowerCase());
    taken.set(field.name.toLowerCase(), field.name);
    const message =
      (first && `columns are matched without regard to case, so ${quote(field.name)} is the same as ${quote(first)}`) ||
      (Buffer.byteLength(field.name) > LONGEST_NAME && `the name of a column has at most ${LONGEST_NAME} bytes`);
    if (message)
      return (
        findings.report(rules.sqlRow, fieldPlaces.get(field) ?? at, { message, help: 'Rename this field.' }) ?? false
      );
  }
  return true;
}

/** Undefined when it has a mistake. */
export function readSql(scope: PathScope, { name, at }: Named, block: ReadBlock): SqlRead | undefined {
  const { findings, shapes } = scope;
  const errors = findings.errors;
  const node = block.require('sql', 'Write the SELECT, or remove the keys `tables`, `with` and `row`.');
  if (!node) return undefined;
  if (!scope.inQuery) {
    return findings.report(rules.badRead, block.entry('sql')?.at ?? at, {
      message: 'only a query may use `sql`',
      help: 'What SQL reads cannot be checked at commit. Read records by `key` or `by`, or a page with `where`, or move this read to a query.',
    });
  }
  const stray = block.all().find(({ key }) => key !== 'limit' && !Object.hasOwn(SQL, key));
  if (stray) {
    const help = INSTEAD[stray.key] ?? 'Remove it. To find or guard one record, add a read by `key` above this one.';
    return findings.report(rules.badRead, stray.at, {
      message: `a read with \`sql\` has no ${quote(stray.key)}`,
      help,
    });
  }
  const bound = readText(scope, node, block);
  const tables = readTables(scope, block.get('tables'));
  block.require('row', 'Give the shape of a row, with a field for each column, as in `row: { name: string }`.');
  const [rowEntry, limitNode] = [block.entry('row'), block.get('limit')];
  const row = rowEntry && shapes.read(rowEntry.value);
  if (!limitNode && block.whole) {
    const own = bound?.tokens.some(({ text }) => /^limit$/i.test(text))
      ? ' A `limit` inside the SQL does not replace it.'
      : '';
    const help = `Add one from 1 to ${MOST_SQL_ROWS} beside \`sql\`, such as \`limit: 50\`.${own}`;
    findings.report(rules.pageLimit, at, { message: `the read ${quote(name)} has no \`limit\``, help });
  }
  const limit = limitNode && readLimit(scope, limitNode, MOST_SQL_ROWS);
  if (!rowEntry || !row || !checkRow(findings, rowEntry, row)) return undefined;
  if (!bound || !limit || node.kind !== 'scalar' || findings.errors > errors) return undefined;
  return { kind: 'sql', name, ...bound, tables, row, limit, node, rowAt: rowEntry.at };
}
