// PostgreSQL's parse tree, as `debug_print_parse` prints it: `{TAG :field value …}`, with lists in round brackets.

export type Value = string | null | TreeNode | readonly Value[];

export interface TreeNode {
  readonly tag: string;
  readonly fields: Readonly<Record<string, Value>>;
}

/** The print of the tree is ambiguous. */
export class Unreadable {}

/** PostgreSQL breaks a line at a space, but within a name that fills this many bytes once it is escaped. */
const LINE = 78;

function plainName(word: string): string {
  return word.replace(/\\(.)/gs, (_, character) => (character === '\n' ? ' ' : character));
}

export function parseTree(print: string): TreeNode {
  if (print.split('\n').some((line) => !line.includes(' ', 1) && Buffer.byteLength(line) >= LINE))
    throw new Unreadable();
  const words: string[] = print.match(/[(){}]|(?:\\.|[^ \n\t(){}\\])+/gs) ?? [];
  let at = 0;
  const next = (): string => {
    const word = words[at++];
    if (word === undefined) throw new Unreadable();
    return word;
  };
  function value(): Value {
    const word = next();
    if (word === ')' || word === '}') throw new Unreadable();
    if (word === '{') return node();
    if (word !== '(') return word === '<>' ? null : plainName(word.replace(/^"(.*)"$/s, '$1'));
    const items: Value[] = [];
    while (words[at] !== ')') items.push(value());
    at++;
    return items;
  }
  function node(): TreeNode {
    const [tag, fields] = [next(), {} as Record<string, Value>];
    for (let name = next(); name !== '}'; name = next()) {
      if (!name.startsWith(':')) throw new Unreadable();
      fields[name.slice(1)] = value();
      if (words[at] !== '[') continue;
      // A constant: its length, and then its bytes.
      const end = words.indexOf(']', at);
      fields[name.slice(1)] = words.slice(at + 1, end);
      at = end < 0 ? words.length : end + 1;
    }
    return { tag, fields };
  }
  const root = value();
  if (at < words.length || !isNode(root)) throw new Unreadable();
  return root;
}

function isNode(value: Value | undefined): value is TreeNode {
  return typeof value === 'object' && value !== null && 'tag' in value;
}

/** The nodes that a field holds, directly or in lists. */
export function nodesIn(value: Value | undefined): TreeNode[] {
  if (isNode(value)) return [value];
  return Array.isArray(value) ? value.flatMap(nodesIn) : [];
}

export function childrenOf({ fields }: TreeNode): TreeNode[] {
  return Object.values(fields).flatMap(nodesIn);
}

export function nodeAt(node: TreeNode | undefined, field: string): TreeNode | undefined {
  return nodesIn(node?.fields[field])[0];
}

/** A node, with the queries that it stands in, the innermost last. */
export interface Placed {
  readonly node: TreeNode;
  readonly queries: readonly TreeNode[];
}

/** `node` and all below it, each before its children. */
export function walk(node: TreeNode, queries: readonly TreeNode[] = [], found: Placed[] = []): Placed[] {
  found.push({ node, queries });
  const inner = node.tag === 'QUERY' ? [...queries, node] : queries;
  for (const child of childrenOf(node)) walk(child, inner, found);
  return found;
}

/** The columns that a query gives. */
export function outputsOf(query: TreeNode): TreeNode[] {
  return nodesIn(query.fields.targetList).filter(({ fields }) => fields.resjunk === 'false');
}

/** The arguments of a call, an aggregate's too. */
export function argumentsOf({ fields }: TreeNode): TreeNode[] {
  return nodesIn(fields.args).flatMap((arg) => (arg.tag === 'TARGETENTRY' ? nodesIn(arg.fields.expr) : arg));
}

/** The value of a text constant. A `text` starts with four bytes of length, and one of no type yet ends in a zero. */
export function textConstant(node: TreeNode | undefined): string | undefined {
  const { consttype, constvalue } = node?.fields ?? {};
  if (!Array.isArray(constvalue) || (consttype !== '25' && consttype !== '705')) return undefined;
  return Buffer.from((consttype === '25' ? constvalue.slice(4) : constvalue.slice(0, -1)).map(Number)).toString();
}

/** The value of an `integer` constant, also where PostgreSQL has widened it. */
export function intConstant(node: TreeNode | undefined): number | undefined {
  const { consttype, constvalue } = (node?.fields.funcformat === '2' ? nodeAt(node, 'args') : node)?.fields ?? {};
  return consttype === '23' && Array.isArray(constvalue)
    ? Buffer.from(constvalue.map(Number)).readInt32LE()
    : undefined;
}

/** The fields in which a node names a function that it calls, and the type of what it gives, each by its OID. */
export const FUNCTION_FIELDS: readonly string[] = ['funcid', 'opfuncid', 'aggfnoid', 'winfnoid'];
export const TYPE_FIELDS: readonly string[] =
  `vartype consttype paramtype funcresulttype opresulttype resulttype aggtype
  wintype casetype coalescetype minmaxtype array_typeid row_typeid refrestype typid`.split(/\s+/);

export function oidIn({ fields }: TreeNode, names: readonly string[]): string | undefined {
  return names.map((name) => fields[name]).find((oid) => typeof oid === 'string');
}
