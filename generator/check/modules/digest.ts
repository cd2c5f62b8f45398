// Digests of what code does, whatever its comments, layout, quotes, types, variable names and division into files.
// A view's table is named by them, so any change to what is written here rebuilds every view of every project.
import { cached, compareText, sha256 } from '../../../runtime/spec-entry.js';
import { type Definition, Definitions, isNode, piecesOf, topLevelOf } from './definitions.js';
import { type Graph, type Module, moduleOf } from './module.js';
import { type Changers, changersOf } from './state/state.js';
import { childrenOf, isFunction, memberName, type Node, nameOf, unwrapped } from './syntax.js';

export const DIGEST_LENGTH = 16;
const FLAGS = ['operator', 'kind', 'computed', 'prefix', 'async', 'generator', 'delegate', 'static', 'await'];

/** The digest of some members of a module's default export, each given by its path, with all the code that they reach. */
export function digestOfMembers(graph: Graph, entry: Module, paths: readonly (readonly string[])[]): string {
  const changers = changersOf(graph);
  const definitions = new Definitions(graph);
  const transcript = new Transcript(definitions, changers);
  const isFixed = (declarator: Node): boolean => !changers.has(declarator);
  for (const path of paths) {
    let found: Definition | null = entry;
    const rest = ['default', ...path];
    // Where the way to the member is unclear, as behind a call, all that it may come from counts.
    for (; found && rest.length > 0; rest.shift()) {
      const member = definitions.memberOf(found, rest[0], isFixed);
      if (member === undefined) break;
      found = member;
    }
    transcript.add(found ? definitions.valueOf(found, isFixed) : 'absent', rest);
  }
  return transcript.digest();
}

/** The digest of every statement of a module and of the local files that it loads. */
export function digestOfGraph(graph: Graph): string {
  const transcript = new Transcript(new Definitions(graph), new Map());
  for (const module of graph.keys()) {
    transcript.add(module);
    for (const piece of piecesOf(module)) transcript.add(piece);
  }
  return transcript.digest();
}

/** Code as a list of words. What it refers to gets a number when it is first met, and is written out later. */
class Transcript {
  private readonly words: unknown[] = [];
  private readonly numbers = new Map<Definition, number>();
  private readonly reached = new Set<Node | Module>();

  constructor(
    private readonly definitions: Definitions,
    private readonly changers: Changers,
  ) {}

  add(definition: Definition, notes: readonly string[] = []): void {
    this.words.push(notes, this.mention(definition));
  }

  digest(): string {
    for (const piece of this.reached) {
      this.words.push(this.numberOf(piece));
      if (isNode(piece)) this.write(piece);
      else {
        const exports = [...this.definitions.exportsOf(piece)].sort(([a], [b]) => compareText(a, b));
        for (const [name, node] of exports) this.add(this.definitions.of(node), [name]);
      }
    }
    return sha256(JSON.stringify(this.words)).slice(0, DIGEST_LENGTH);
  }

  private numberOf(definition: Definition): number {
    return cached(this.numbers, definition, () => this.numbers.size);
  }

  private mention(definition: Definition): string | number {
    if (typeof definition === 'string') return `package ${definition}`;
    if (isNode(definition) && definition.type === 'Identifier') {
      const binding = moduleOf(definition).bindings.get(definition);
      if (!binding) return `global ${definition.name}`;
      if (binding.scope.type === 'Program') this.reached.add(topLevelOf(definition));
      // The variables of a namespace and of a constructor's parameter properties are members too, known by name.
      const { parent } = definition;
      const parameter = parent?.type === 'AssignmentPattern' ? parent.parent : parent;
      if (binding.scope.type === 'TSModuleBlock' || parameter?.type === 'TSParameterProperty')
        return `${this.numberOf(definition)} ${definition.name}`;
    } else this.reached.add(definition);
    return this.numberOf(definition);
  }

  /** Code may nest deeper than the stack allows, so this keeps a list. */
  private write(root: Node): void {
    const { bindings } = moduleOf(root);
    const pending: (Node | string | null)[] = [root];
    for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
      if (next === null || typeof next === 'string') {
        this.words.push(next);
        continue;
      }
      const node = simplified(next);
      const definition = bindings.has(node) ? this.definitions.of(node) : this.exportNamedBy(node);
      const leaf = definition === undefined ? leafOf(node) : this.mention(definition);
      this.words.push(leaf ?? [node.type, ...flagsOf(node)]);
      if (leaf !== undefined) continue;
      pending.push('end');
      for (const [field, children] of childrenOf(node).reverse()) {
        const kept = children.filter((child) => !child || !isIdle(child));
        for (const child of kept.toReversed()) pending.push(child);
        if (kept.length > 0) pending.push(field);
      }
    }
    for (const changer of this.changers.get(topLevelOf(root)) ?? []) this.add(changer);
  }

  /** `helpers.total` reaches one export of `import * as helpers`, and not the others. */
  private exportNamedBy(node: Node): Definition | undefined {
    if (node.type !== 'MemberExpression' || node.object.type !== 'Identifier') return undefined;
    const [owner, name] = [this.definitions.of(node.object), memberName(node)];
    if (typeof owner === 'string' || isNode(owner) || name === undefined) return undefined;
    return this.definitions.exported(owner, name);
  }
}

/** Sees through types, and through braces that hold one statement or only return. */
function simplified(node: Node): Node {
  if (node.type === 'BlockStatement' && node.body.length === 1) {
    const [only, parent] = [node.body[0] as Node, node.parent as Node];
    if (!isFunction(parent)) return only.type.endsWith('Declaration') ? node : simplified(only);
    if (only.type === 'ReturnStatement' && only.argument) return simplified(only.argument);
  }
  return unwrapped(node);
}

function isIdle(node: Node): boolean {
  if (node.type === 'MethodDefinition') return !node.value.body;
  if (node.type === 'PropertyDefinition') return node.declare === true;
  if (node.type === 'EmptyStatement') return Array.isArray((node.parent as { body?: unknown }).body);
  return node.type === 'Identifier' && node.name === 'this';
}

function leafOf(node: Node): string | undefined {
  const parent = node.parent as Node;
  const isKey = 'key' in parent && parent.key === node && 'computed' in parent && !parent.computed;
  switch (node.type) {
    case 'Identifier':
      return `name ${node.name}`;
    case 'PrivateIdentifier':
      return `private ${node.name}`;
    case 'Literal':
      if ('regex' in node) return `regex ${node.regex.flags} ${node.regex.pattern}`;
      return isKey ? `name ${nameOf(node)}` : `${typeof node.value} ${node.value}`;
    case 'TemplateLiteral':
      if (node.expressions.length > 0 || parent.type === 'TaggedTemplateExpression') return undefined;
      return `string ${node.quasis[0]?.value.cooked}`;
    case 'TemplateElement':
      if (parent.parent?.type !== 'TaggedTemplateExpression') return `string ${node.value.cooked}`;
      return `raw ${node.value.raw.replace(/\r\n?/g, '\n')}`;
    default:
      return undefined;
  }
}

function flagsOf(node: Node): string[] {
  const fields = node as unknown as Record<string, unknown>;
  // Anywhere else, `optional` is the `?` of a type.
  const names = /^(Member|Call)Expression$/.test(node.type) ? [...FLAGS, 'optional'] : FLAGS;
  return names.flatMap((name) => (fields[name] ? [`${name} ${fields[name] === 'let' ? 'const' : fields[name]}`] : []));
}
