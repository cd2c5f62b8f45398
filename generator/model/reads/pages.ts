import type { PageRead, Path, Range } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import { declaredHere, quote } from '../../diagnostics/wording.js';
import { type Entry, type Named, sourceOf, textOf, type YamlNode } from '../../load/nodes.js';
import { readBoolean, readInt } from '../../load/readers.js';
import type { Block } from '../block.js';
import { LARGEST_PAGE, type PAGE } from '../language/reads.js';
import type { Table } from '../scope.js';
import { spell } from '../shapes/inspect.js';
import { readOrder } from './columns.js';
import { readFilters } from './filters.js';
import { checkIndexServes, isRange } from './indexes.js';
import { type PathScope, readPath, type TypedPath, wrongType } from './paths.js';

type PageBlock = Pick<Block<keyof typeof PAGE>, 'entry' | 'get' | 'whole'>;

function isIntWithin({ shapes, many }: TypedPath, lowest: number, highest: number): boolean {
  const within = ({ min = -Infinity, max = Infinity }: Range): boolean => min >= lowest && max <= highest;
  return !many && shapes.every((shape) => shape.kind === 'int' && within(shape));
}

export function readLimit(scope: PathScope, node: YamlNode, most: number = LARGEST_PAGE): number | Path | undefined {
  const { findings, inQuery } = scope;
  const refuse = (message: string, help: string, declared?: TypedPath['declaredAt']): undefined =>
    findings.report(rules.pageLimit, node.at, { message, help, related: declaredHere(declared) });
  if (node.kind === 'broken') return undefined;
  if (!/^[a-z]+\./.test(textOf(node) ?? '')) {
    const value = node.kind === 'scalar' ? node.value : null;
    const size = Number(value);
    if (Number.isInteger(value) && size >= 1 && size <= most) return readInt(findings, node, '`limit`', 1);
    const message = `\`limit\` must be a whole number from 1 to ${most}, but is ${quote(sourceOf(node.at))}`;
    if (size > most) {
      const how =
        most === LARGEST_PAGE
          ? "pass each page's `next` as the `after` of the following one"
          : 'pass the values of the last row under `with`, and go on from there';
      return refuse(message, `To go through more, ${how}.`);
    }
    return refuse(message, 'Write a plain number, such as `limit: 50`.');
  }
  if (!inQuery)
    return refuse('only a query may take its `limit` from a path', `Write a number from 1 to ${LARGEST_PAGE}.`);
  const typed = readPath(scope, node, '`limit`');
  if (!typed) return undefined;
  const name = quote(typed.path.join('.'));
  if (!isIntWithin(typed, 1, most)) {
    const message = `\`limit\` must stay within 1..${most}, but ${name} is ${quote(typed.shapes.map(spell).join(' | '))}`;
    return refuse(message, 'Declare it with a range, such as `int(1..100)`.', typed.declaredAt);
  }
  if (!typed.nullable) return typed.path;
  const help = 'Give it a default: `{ $type: int(1..100), $default: 20 }`.';
  return refuse(`${name} may be absent or null, which would leave the page with no limit`, help, typed.declaredAt);
}

function readOffset(scope: PathScope, node: YamlNode): number | Path | undefined {
  if (textOf(node) === undefined) return readInt(scope.findings, node, '`offset`', 0);
  const typed = readPath(scope, node, '`offset`');
  if (!typed || isIntWithin(typed, 0, Number.MAX_SAFE_INTEGER)) return typed?.path;
  return wrongType(scope, typed, '`offset` must be a bounded int', 'Declare it with a range, such as `int(0..10000)`.');
}

function readAfter(scope: PathScope, node: YamlNode): Path | undefined {
  const typed = readPath(scope, node, '`after`');
  if (!typed) return undefined;
  if (!typed.many && typed.shapes.every((shape) => shape.kind === 'string' && !shape.format)) return typed.path;
  const help = 'Declare it as `after?: string`. To start at a value, use a range in `where`.';
  return wrongType(scope, typed, '`after` takes the `next` of an earlier page, a string', help);
}

/** Reads what it can without `table`, which is absent when the read names none of the capability's own. */
export function readPage(scope: PathScope, read: Named, block: PageBlock, table: Table | undefined): PageRead {
  const { findings, inQuery } = scope;
  const forQueries = (entry: Entry | undefined): YamlNode | undefined => {
    if (!entry || inQuery) return entry?.value;
    const help = "Remove it. To go through many rows, pass each page's `next` as the `after` of the following one.";
    return findings.report(rules.badRead, entry.at, { message: `only a query may use ${quote(entry.key)}`, help });
  };
  const where = table && readFilters(scope, table, block.get('where'));
  const declared = table && readOrder(findings, table, block.get('order'), '`order`');
  const range = where?.find(isRange);
  const order = declared?.length === 0 && range ? [{ field: range.field }] : declared;
  if (table && where && order && block.whole) checkIndexServes(findings, table, read, where, order);

  const [limitNode, afterNode] = [block.get('limit'), block.get('after')];
  const offsetNode = forQueries(block.entry('offset'));
  if (!limitNode && block.whole) {
    const help = `Add one from 1 to ${LARGEST_PAGE}, such as \`limit: 50\`.`;
    findings.report(rules.pageLimit, read.at, { message: `the page ${quote(read.name)} has no \`limit\``, help });
  }
  const after = afterNode && readAfter(scope, afterNode);
  const offset = offsetNode && readOffset(scope, offsetNode);
  forQueries(block.entry('count'));
  return {
    kind: 'page',
    name: read.name,
    source: table?.kind === 'view' ? { view: table.name } : { collection: table?.name ?? '' },
    where: where ?? [],
    order: order ?? [],
    limit: (limitNode && readLimit(scope, limitNode)) ?? 1,
    ...(after && { after }),
    ...(offset !== undefined && { offset }),
    ...(readBoolean(findings, block.get('count'), '`count`') && { count: true }),
  };
}
