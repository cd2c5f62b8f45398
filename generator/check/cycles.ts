import { rules } from '../diagnostics/catalogue.js';
import type { Findings } from '../diagnostics/findings.js';
import { quote } from '../diagnostics/wording.js';
import type { Capability, Command, Reaction } from '../model/model.js';

/** A handler, or a fact on its way to its reactions. Facts are nodes so that edges do not multiply. */
interface Node {
  readonly label: string;
  readonly handler?: Command | Reaction;
  readonly next: Node[];
  readonly previous: Node[];
}

const LONGEST_SHOWN = 12;

function buildGraph(capabilities: readonly Capability[]): Node[] {
  const nodes = new Map<string, Node>();
  const nodeFor = (key: string, label: string, handler?: Command | Reaction): Node => {
    const node = nodes.get(key) ?? { label, ...(handler && { handler }), next: [], previous: [] };
    nodes.set(key, node);
    return node;
  };
  const link = (from: Node, to: Node): void => {
    from.next.push(to);
    to.previous.push(from);
  };
  const counts = ({ allow }: Command | Reaction): boolean => !allow.includes(rules.cycle.code);
  const handlers = capabilities.flatMap(({ name: owner, commands, reactions }) => [
    ...commands.filter(counts).map((command) => nodeFor(`command ${command.name}`, command.name, command)),
    ...reactions
      .filter(counts)
      .map((reaction) => nodeFor(`${owner} on ${reaction.name}`, `${owner} on ${reaction.name}`, reaction)),
  ]);
  for (const node of handlers) {
    const { handler } = node;
    if (!handler) continue;
    if ('needs' in handler) link(nodeFor(`fact ${handler.name}`, handler.name), node);
    for (const fact of handler.emits) link(node, nodeFor(`fact ${fact}`, fact));
    // A handler that goes through pages sends itself for the next one, which is no endless cycle.
    const paged = handler.reads.some(({ kind }) => kind === 'page');
    for (const target of handler.sends.map((name) => nodes.get(`command ${name}`))) {
      if (target && !(paged && target === node)) link(node, target);
    }
  }
  for (const { name, onRejected } of capabilities.flatMap(({ sends }) => sends)) {
    const [from, to] = [nodes.get(`command ${name}`), nodes.get(`command ${onRejected}`)];
    if (from && to && from !== to) link(from, to);
  }
  return handlers;
}

/** Depth first without recursion, since a chain of handlers may be long. */
function finishingOrder(starts: readonly Node[]): Node[] {
  const finished: Node[] = [];
  const seen = new Set<Node>();
  const stack = [{ node: undefined as Node | undefined, rest: starts.values() }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const { value: node } = top.rest.next();
    if (!node) {
      stack.pop();
      if (top.node) finished.push(top.node);
    } else if (!seen.has(node)) {
      seen.add(node);
      stack.push({ node, rest: node.next.values() });
    }
  }
  return finished;
}

/** The strongly connected component of each node, by Kosaraju's algorithm. */
function components(starts: readonly Node[]): Map<Node, ReadonlySet<Node>> {
  const assigned = new Map<Node, ReadonlySet<Node>>();
  for (const root of finishingOrder(starts).reverse()) {
    if (assigned.has(root)) continue;
    const component = new Set([root]);
    for (const node of component) {
      assigned.set(node, component);
      for (const other of node.previous) if (!assigned.has(other)) component.add(other);
    }
  }
  return assigned;
}

function shortestCycle(start: Node, component: ReadonlySet<Node>): Node[] | undefined {
  const cameFrom = new Map<Node, Node | undefined>([[start, undefined]]);
  for (const node of cameFrom.keys()) {
    if (node.next.includes(start)) {
      const path: Node[] = [];
      for (let step: Node | undefined = node; step; step = cameFrom.get(step)) path.push(step);
      return path.reverse();
    }
    for (const next of node.next) if (component.has(next) && !cameFrom.has(next)) cameFrom.set(next, node);
  }
  return undefined;
}

/** Gives one warning for each group of handlers that trigger each other, with the shortest cycle through its first. */
export function checkCycles(findings: Findings, capabilities: readonly Capability[]): void {
  const handlers = buildGraph(capabilities);
  const componentOf = components(handlers);
  const judged = new Set<ReadonlySet<Node>>();
  for (const start of handlers) {
    const component = componentOf.get(start);
    if (!component || !start.handler || judged.has(component)) continue;
    judged.add(component);
    const cycle = shortestCycle(start, component);
    if (!cycle) continue;
    const shown = cycle.slice(0, LONGEST_SHOWN);
    const path = [...shown.map(({ label }) => label), ...(cycle.length > shown.length ? ['…'] : []), start.label];
    const related = shown
      .slice(1)
      .flatMap(({ handler, label }) => (handler ? [{ at: handler.at, label: `through ${quote(label)}` }] : []));
    findings.report(rules.cycle, start.handler.at, { path, related });
  }
}
