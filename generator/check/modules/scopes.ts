import { cached } from '../../../runtime/spec-entry.js';
import { type Identifier, isFunction, type Node } from './syntax.js';

export interface Binding {
  readonly declaration: Identifier;
  /** The program, block or function in which it lives. */
  readonly scope: Node;
  readonly references: Identifier[];
}

export interface Scopes {
  /** Finds a binding from its declaration, or from any reference to it. */
  readonly bindings: ReadonlyMap<Node, Binding>;
  /** The references that nothing in the file declares. */
  readonly globals: readonly Identifier[];
}

const BLOCKS = /^(Program|BlockStatement|StaticBlock|TSModuleBlock|SwitchStatement|For(In|Of)?Statement)$/;

export function resolveScopes(nodes: readonly Node[]): Scopes {
  const scopes = new Map<Node, Map<string, Binding>>();
  const bindings = new Map<Node, Binding>();
  for (const node of nodes) {
    for (const [scope, pattern] of declarationsOf(node)) {
      const names = cached(scopes, scope, () => new Map());
      for (const declaration of namesIn(pattern)) {
        const binding = { declaration, scope, references: [] };
        names.set(declaration.name, binding);
        bindings.set(declaration, binding);
      }
    }
  }
  const globals: Identifier[] = [];
  for (const node of nodes) {
    if (node.type !== 'Identifier' || bindings.has(node) || !isReference(node)) continue;
    const scope = enclosing(node, (candidate) => scopes.get(candidate)?.has(node.name) ?? false);
    const binding = scopes.get(scope)?.get(node.name);
    if (binding) bindings.set(node, binding);
    (binding?.references ?? globals).push(node as Identifier);
  }
  return { bindings, globals };
}

/** The nearest ancestor that matches, or else the root. */
export function enclosing(node: Node, matches: (ancestor: Node) => boolean): Node {
  let ancestor = node.parent ?? node;
  while (ancestor.parent && !matches(ancestor)) ancestor = ancestor.parent;
  return ancestor;
}

function blockOf(node: Node): Node {
  return enclosing(node, ({ type }) => BLOCKS.test(type));
}

function declarationsOf(node: Node): (readonly [scope: Node, pattern: Node | null])[] {
  if (isFunction(node)) {
    const own = [node.type === 'FunctionDeclaration' ? blockOf(node) : node, node.id] as const;
    return [own, ...node.params.map((parameter) => [node, parameter] as const)];
  }
  switch (node.type) {
    case 'VariableDeclaration': {
      const scope = node.kind === 'var' ? enclosing(node, isFunction) : blockOf(node);
      return node.declarations.map(({ id }) => [scope, id]);
    }
    case 'ClassDeclaration':
    case 'TSEnumDeclaration':
    case 'TSModuleDeclaration':
    case 'TSImportEqualsDeclaration':
      return [[blockOf(node), node.id]];
    case 'ClassExpression':
      return [[node, node.id]];
    case 'CatchClause':
      return [[node, node.param]];
    case 'ImportSpecifier':
    case 'ImportDefaultSpecifier':
    case 'ImportNamespaceSpecifier':
      return [[blockOf(node), node.local]];
    default:
      return [];
  }
}

/** The identifiers that a pattern declares. */
export function namesIn(pattern: Node | null): Identifier[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern as Identifier];
    case 'ObjectPattern':
      return pattern.properties.flatMap(namesIn);
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesIn);
    case 'Property':
      return namesIn(pattern.value);
    case 'AssignmentPattern':
      return namesIn(pattern.left);
    case 'RestElement':
      return namesIn(pattern.argument);
    case 'TSParameterProperty':
      return namesIn(pattern.parameter);
    default:
      return [];
  }
}

function isReference(node: Node): boolean {
  const parent = node.parent as Node;
  if ('key' in parent && parent.key === node) return 'computed' in parent && parent.computed;
  switch (parent.type) {
    case 'MemberExpression':
      return parent.object === node || parent.computed;
    case 'ExportSpecifier':
      return parent.local === node && !(parent.parent && 'source' in parent.parent && parent.parent.source);
    case 'TSEnumMember':
      return parent.id !== node;
    default:
      return !/^(ImportSpecifier|ExportAllDeclaration|MetaProperty|(Labeled|Break|Continue)Statement)$/.test(
        parent.type,
      );
  }
}
