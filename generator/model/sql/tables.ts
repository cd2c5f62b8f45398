// The `tables` of a SQL read: all that it can see.
import type { ScopedShape, SqlTable } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import type { Span } from '../../diagnostics/diagnostic.js';
import { quote } from '../../diagnostics/wording.js';
import type { Entry, YamlNode } from '../../load/nodes.js';
import { readEntries, readName, wrongValue } from '../../load/readers.js';
import { Block } from '../block.js';
import { SQL_TABLE } from '../language/reads.js';
import { checkName, WORD } from '../names.js';
import type { CapabilityScope } from '../scope.js';
import { folded } from './tokens.js';

/** PostgreSQL cuts a longer name short. */
export const LONGEST_NAME = 63;

export interface ListedTable extends SqlTable<ScopedShape> {
  readonly at: Span;
  /** What the SQL sees of a record or row. */
  readonly seen: ScopedShape;
}

function readTable(scope: CapabilityScope, { key: name, at, value }: Entry): ListedTable | undefined {
  const { findings, shapes, links } = scope;
  const owner = `the table ${quote(name)}`;
  checkName(findings, { name, at }, 'table', WORD);
  if (value.kind === 'scalar' && value.value !== null) {
    const key = scope.views.has(value.text) ? 'view' : 'from';
    return wrongValue(findings, value, owner, 'empty or a mapping', `Write ${quote(`{ ${key}: ${value.text} }`)}.`);
  }
  const block = new Block(findings, value, { owner, at, keys: SQL_TABLE });
  const [from, view, declared] = [block.entry('from'), block.entry('view'), block.entry('shape')];
  const rival = view && (from ?? declared);
  if (rival) {
    const help = `Remove ${quote(rival.key)}, which is for a collection.`;
    return findings.report(rules.badRead, rival.at, {
      message: `${owner} has both \`view\` and ${quote(rival.key)}`,
      help,
    });
  }
  const given = view ?? from;
  const named = given ? readName(findings, given.value, quote(given.key)) : { name, at };
  if (!named || !block.whole) return undefined;
  const source = view ? { view: named.name } : { collection: named.name };
  if (declared) {
    const shape = shapes.read(declared.value);
    links.shapes.push({ ...named, shape, shapeAt: declared.at });
    return { name, at, source, shape, seen: shape };
  }
  const table = (view ? scope.views : scope.collections).get(named.name);
  if (!table && !given && scope.views.has(name)) {
    const help = `Write ${quote(`${name}: { view: ${name} }`)}.`;
    return findings.report(rules.badRead, at, { message: `${quote(name)} is a view, not a collection`, help });
  }
  if (!table) links.strays.push({ ...named, use: view ? 'view' : 'read' });
  return table && { name, at, source, seen: table.shape };
}

export function readTables(scope: CapabilityScope, node: YamlNode | undefined): ListedTable[] {
  const { findings } = scope;
  if (node && node.kind !== 'map' && node.kind !== 'broken') {
    const names = (node.kind === 'list' ? node.items : [node]).flatMap(
      (item) => (item.kind === 'scalar' && item.text) || [],
    );
    const help = `Write ${quote(`tables: { ${(names.length > 0 ? names : ['name']).join(', ')} }`)}.`;
    return wrongValue(findings, node, '`tables`', 'a mapping', help) ?? [];
  }
  const taken = new Map<string, Entry>();
  return readEntries(findings, node, '`tables`').flatMap((entry) => {
    const first = taken.get(folded(entry.key));
    taken.set(folded(entry.key), entry);
    const fault =
      (first && `SQL cannot tell ${quote(entry.key)} from ${quote(first.key)}, since it ignores case`) ||
      (Buffer.byteLength(entry.key) > LONGEST_NAME && `the name of a table has at most ${LONGEST_NAME} bytes in SQL`);
    if (!fault) return readTable(scope, entry) ?? [];
    const help = `List it under another name: ${quote(`other: { from: ${entry.key} }`)}.`;
    return findings.report(rules.sqlTable, entry.at, { message: fault, help }) ?? [];
  });
}
