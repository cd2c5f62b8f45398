// Which parts of a task's state an expression in its code copies, read off the syntax.
import { descendants, isFunction, memberName, type Node, nameOf, unwrapped } from '../check/modules/syntax.js';

/** From the task's first argument, such as `['state', 'customer', 'email']`. */
export type CopiedPath = readonly string[];

/** Functions and methods whose result still holds what they are given. Any other, such as a provider's, does not. */
const KEEPS_VALUE =
  /^(String|encodeURI(Component)?|btoa|key|stringify|from|to(Locale)?(Upper|Lower)Case|toString|trim(Start|End)?|normalize|pad(Start|End)|concat|join|replace(All)?)$/;
const MOST_STEPS = 30;

/** The way from a pattern such as `{ state: { customer } }` down to the variable. */
function pathTo(name: string, pattern: Node): CopiedPath | undefined {
  if (pattern.type === 'AssignmentPattern') return pathTo(name, pattern.left);
  if (pattern.type === 'Identifier') return pattern.name === name ? [] : undefined;
  for (const property of pattern.type === 'ObjectPattern' ? pattern.properties : []) {
    const rest = property.type === 'Property' ? pathTo(name, property.value) : pathTo(name, property.argument);
    if (rest) return property.type === 'Property' ? [nameOf(property.key) ?? '', ...rest] : rest;
  }
  return undefined;
}

/** `definition` is the task's function, or the property or constant that holds it. */
export function copiedBy(expression: Node, definition: Node): CopiedPath[] {
  const nodes = descendants(definition);
  const [context] = nodes.find(isFunction)?.params ?? [];

  function follow(given: Node | null | undefined, steps: number): CopiedPath[] {
    if (!given || steps > MOST_STEPS) return [];
    const all = (parts: readonly (Node | null | undefined)[]): CopiedPath[] =>
      parts.flatMap((part) => follow(part, steps + 1));
    const node = unwrapped(given);
    switch (node.type) {
      case 'Identifier': {
        const fromContext = context && pathTo(node.name, context);
        if (fromContext) return [fromContext];
        return nodes.flatMap((each) => {
          const rest = each.type === 'VariableDeclarator' && each.end <= node.start && pathTo(node.name, each.id);
          return rest ? all([each.init]).map((path) => [...path, ...rest]) : [];
        });
      }
      case 'MemberExpression':
        return all([node.object]).map((path) => [...path, memberName(node) ?? '*']);
      case 'CallExpression': {
        const callee = unwrapped(node.callee);
        const isMethod = callee.type === 'MemberExpression';
        if (!KEEPS_VALUE.test((isMethod ? memberName(callee) : nameOf(callee)) ?? '')) return [];
        return all([isMethod ? callee.object : undefined, ...node.arguments]);
      }
      case 'TemplateLiteral':
        return all(node.expressions);
      case 'BinaryExpression':
        return node.operator === '+' ? all([node.left, node.right]) : [];
      case 'LogicalExpression':
        return all(node.operator === '&&' ? [node.right] : [node.left, node.right]);
      case 'ConditionalExpression':
        return all([node.consequent, node.alternate]);
      case 'ArrayExpression':
        return all(node.elements);
      case 'ObjectExpression':
        return all(node.properties.map((property) => (property.type === 'Property' ? property.value : property)));
      case 'SpreadElement':
        return all([node.argument]);
      default:
        return [];
    }
  }
  return follow(expression, 0).filter(([root]) => root === 'state');
}
