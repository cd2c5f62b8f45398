// A `limit` or an `offset` in the SQL that gives wrong pages.
import { rules } from '../../diagnostics/catalogue.js';
import { quote } from '../../diagnostics/wording.js';
import type { Flow } from './flow.js';
import type { Subject } from './subject.js';
import { intConstant, nodeAt, nodesIn, outputsOf, type Placed, type TreeNode, walk } from './tree.js';

const [EXISTS, WITH_TIES] = ['0', '1'];

function tokenIn(subject: Subject, expression: TreeNode): number {
  return walk(expression).flatMap(({ node }) => subject.tokenOf(node) ?? [])[0] ?? 0;
}

/** `more` is told by one row past the read's limit, which the SQL must be able to give. */
function checkLimit(subject: Subject, flow: Flow, root: TreeNode): void {
  const { findings, read } = subject;
  const query = nodeAt(nodeAt(root, 'rtable'), 'subquery');
  const count = nodeAt(query, 'limitCount');
  if (!query || !count || query.fields.limitOption === WITH_TIES) return;
  const { parameter } = flow.origin({ node: count, queries: [root, query] }).source ?? {};
  const [shape] = parameter?.typed.shapes ?? [];
  const path = parameter?.path.join('.');
  // With `limit 1` a single row is meant, and nobody asks for more.
  const isSame =
    typeof read.limit === 'number'
      ? read.limit > 1 && intConstant(count) === read.limit
      : path === read.limit.join('.');
  const isWithin =
    typeof read.limit === 'number' &&
    shape?.kind === 'int' &&
    !parameter?.typed.nullable &&
    (shape.min ?? 0) >= 1 &&
    (shape.max ?? Infinity) <= read.limit;
  if (!isSame && !isWithin) return;
  findings.report(rules.sqlMisleading, subject.span(tokenIn(subject, count)), {
    message: "this limit cuts the rows before the read's `limit` does, so `more` is never true",
    help: isSame
      ? 'Remove it from the SQL. The `limit` beside `sql` gives the same rows.'
      : `Remove it from the SQL, and write ${quote(`limit: ${path}`)} beside \`sql\`.`,
  });
}

function checkOffsets(subject: Subject, nodes: readonly Placed[]): void {
  const isSorted = nodes.some(({ node }) => node.fields.sortClause);
  // Where only the number of rows counts, their order does not.
  const counted = new Set(nodes.map(({ node }) => node.fields.subLinkType === EXISTS && nodeAt(node, 'subselect')));
  for (const { node } of nodes) {
    const offset = nodeAt(node, 'limitOffset');
    if (!offset || intConstant(offset) === 0 || node.fields.sortClause || counted.has(node)) continue;
    if (outputsOf(node).every((output) => nodeAt(output, 'expr')?.tag === 'CONST')) continue;
    // The rows of a function, or of a subquery that is sorted, have an order already.
    const hasTable = nodesIn(node.fields.rtable).some(
      (entry) => subject.tableOf(entry) || (!isSorted && (entry.fields.subquery || entry.fields.ctename)),
    );
    if (!hasTable) continue;
    subject.findings.report(rules.sqlMisleading, subject.span(tokenIn(subject, offset)), {
      message: '`offset` without `order by` skips any rows, so pages may repeat some and miss others',
      help: 'Add an `order by` that ends in a unique column, such as `key`.',
    });
  }
}

export function checkPaging(subject: Subject, flow: Flow, root: TreeNode, nodes: readonly Placed[]): void {
  checkLimit(subject, flow, root);
  checkOffsets(subject, nodes);
}
