// After `cart.items = [...cart.items]`, `cart.items` is the copy alone. This finds such assignments.
import { cached } from '../../../../runtime/spec-entry.js';
import { moduleOf } from '../module.js';
import { enclosing } from '../scopes.js';
import { isFunction, type Node, type NodeOf, unwrapped } from '../syntax.js';

type Assignment = NodeOf<'AssignmentExpression'>;

const byModule = new WeakMap<object, Map<string, Assignment[]>>();

/** Tells apart paths such as `cart.items` and `byId[id]`, by the variables in them. Undefined for any other expression. */
function pathOf(wrapped: Node, depth = 0): string | undefined {
  const node = unwrapped(wrapped);
  if (node.type === 'Identifier') return `${node.name}@${moduleOf(node).bindings.get(node)?.declaration.start}`;
  if (node.type === 'Literal') return node.raw ?? undefined;
  if (node.type === 'ThisExpression') return 'this';
  if (node.type !== 'MemberExpression' || depth > 8) return undefined;
  const owner = pathOf(node.object, depth + 1);
  const key = node.computed ? pathOf(node.property, depth + 1) : node.property.name;
  return owner && key && `${owner}[${key}]`;
}

function assignmentsTo(node: Node): readonly Assignment[] {
  const module = moduleOf(node);
  const byPath = cached(byModule, module, () => {
    const found = new Map<string, Assignment[]>();
    for (const other of module.nodes) {
      if (other.type !== 'AssignmentExpression') continue;
      const path = pathOf(other.left);
      if (path) cached(found, path, () => []).push(other);
    }
    return found;
  });
  return (byPath.size > 0 && byPath.get(pathOf(node) ?? '')) || [];
}

/** If an assignment to the path always runs before it is read here: that one and those after it. Otherwise none. */
export function overwritesOf(node: Node): readonly Assignment[] {
  const assignments = assignmentsTo(node);
  if (assignments.length === 0) return [];
  const owner = enclosing(node, isFunction);
  const last = assignments.findLastIndex(({ operator, parent, end }) => {
    const block = parent?.type === 'ExpressionStatement' ? parent.parent : undefined;
    const precedes = block?.type === 'BlockStatement' && end <= node.start && node.end <= block.end;
    return operator === '=' && precedes && enclosing(block, isFunction) === owner;
  });
  return last < 0 ? [] : assignments.slice(last);
}
