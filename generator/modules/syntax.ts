// The one module that knows the parser. The tree is ESTree, with TypeScript's additions.
import type * as oxc from 'oxc-parser';
import { parseSync, visitorKeys } from 'oxc-parser';
import type { Diagnostic, SourceFile } from '../diagnostics/diagnostic.js';
import { nestedTooDeeply, syntaxError } from '../diagnostics/rules/modules.js';

export type Node = oxc.Node;
export type Program = oxc.Program;
export type NodeOf<Type extends Node['type']> = Node & { readonly type: Type };
export type Identifier = oxc.IdentifierReference;
export type Call = oxc.CallExpression;
export type FunctionNode = oxc.Function | oxc.ArrowFunctionExpression;

export interface Syntax {
  readonly program: Program;
  /** The nodes that exist at run time, in source order, each with its `parent`. */
  readonly nodes: readonly Node[];
  /** The names that types mention. */
  readonly typeNames: ReadonlySet<string>;
  /** With an error the tree is empty. */
  readonly errors: readonly Diagnostic[];
}

const WRAPPERS = /^(TS(As|Satisfies|NonNull|Instantiation)Expression|TSTypeAssertion|ChainExpression)$/;
const TYPESCRIPT_VALUES = /^TS(Enum|Module|ParameterProperty|ExportAssignment|ImportEquals)/;

/** The parser is native code that recurses, and far deeper nesting would crash the process. */
const DEEPEST = 1000;

export function parse(file: SourceFile): Syntax {
  const tooDeep = checkNesting(file);
  if (tooDeep) return unparsed(tooDeep);
  const { program, errors } = parseSync(file.path, file.text, { sourceType: 'module', preserveParens: false });
  // Errors after the first mostly follow from it.
  const [error] = errors;
  if (error) {
    const { start, end } = error.labels[0] ?? { start: 0, end: 0 };
    return unparsed(syntaxError.at({ file, start, end }, { problem: error.message, hint: error.helpMessage }));
  }
  const typeNames = new Set<string>();
  const nodes = descendants(program, (node) => {
    if (!isType(node)) return true;
    for (const part of descendants(node, () => true)) if (part.type === 'Identifier') typeNames.add(part.name);
    return false;
  });
  return { program, nodes, typeNames, errors: [] };
}

function unparsed(error: Diagnostic): Syntax {
  return { program: parseSync('empty.ts', '').program, nodes: [], typeNames: new Set(), errors: [error] };
}

function checkNesting(file: SourceFile): Diagnostic | undefined {
  let depth = 0;
  for (const { 0: bracket, index: start } of file.text.matchAll(/[[\](){}]/g)) {
    depth += '[({'.includes(bracket) ? 1 : -1;
    if (depth > DEEPEST) return nestedTooDeeply.at({ file, start, end: start + 1 }, { limit: DEEPEST });
  }
  return undefined;
}

function isType(node: Node): boolean {
  if ('declare' in node && node.declare) return true;
  if (('importKind' in node && node.importKind === 'type') || ('exportKind' in node && node.exportKind === 'type')) {
    return true;
  }
  return node.type.startsWith('TS') && !WRAPPERS.test(node.type) && !TYPESCRIPT_VALUES.test(node.type);
}

/** A node and all below it, in source order, leaving out each subtree whose root `enter` refuses. */
export function descendants(root: Node, enter: (node: Node) => boolean = (node) => !isType(node)): Node[] {
  const found: Node[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    found.push(node);
    const fields = node as unknown as Record<string, Node | (Node | null)[] | null | undefined>;
    const children = (visitorKeys[node.type] ?? []).flatMap((key) => fields[key] ?? []);
    for (const child of children.reverse()) {
      if (!child || !enter(child)) continue;
      child.parent = node;
      pending.push(child);
    }
  }
  return found;
}

export function isFunction(node: Node): node is FunctionNode {
  return /^(FunctionDeclaration|FunctionExpression|ArrowFunctionExpression)$/.test(node.type);
}

/** The expression inside any `as`, `satisfies` and `!`. */
export function unwrapped(node: Node): Node {
  return WRAPPERS.test(node.type) && 'expression' in node ? unwrapped(node.expression as Node) : node;
}

/** The expression together with any `as`, `satisfies` and `!` around it. */
export function wrapped(node: Node): Node {
  return node.parent && WRAPPERS.test(node.parent.type) ? wrapped(node.parent) : node;
}

/** The name that an identifier or literal spells, as a key or in an import. */
export function nameOf(node: Node): string | undefined {
  if (node.type === 'Identifier') return node.name;
  return node.type === 'Literal' ? String(node.value) : undefined;
}

/** `b` for `a.b` and for `a['b']`. */
export function memberName(node: NodeOf<'MemberExpression'>): string | undefined {
  return node.computed && node.property.type !== 'Literal' ? undefined : nameOf(node.property);
}
