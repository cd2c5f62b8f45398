// Smaller graphs, for a system that is too large to take in at once.
import { groupBy } from '../../../runtime/spec-entry.js';
import type { Arrow, FlowNode, Graph } from './graph.js';

export function endsOf(arrows: readonly Arrow[]): Set<FlowNode> {
  return new Set(arrows.flatMap(({ from, to }) => [from, to]));
}

/** One capability, with whatever is one arrow away from it. */
export function around({ nodes, arrows }: Graph, capability: string): Graph {
  const near = arrows.filter(({ from, to }) => from.capability === capability || to.capability === capability);
  const touched = endsOf(near);
  return { nodes: nodes.filter((node) => node.capability === capability || touched.has(node)), arrows: near };
}

/** A node for each capability, and between two of them at most one arrow for facts and one for commands. */
export function betweenCapabilities({ arrows }: Graph, names: readonly string[]): Graph {
  const nodes = new Map(
    names.map((name): [string, FlowNode] => [
      name,
      { id: `capability ${name}`, kind: 'capability', name, capability: name },
    ]),
  );
  const merged = new Map<string, Arrow>();
  for (const arrow of arrows) {
    const [from, to] = [nodes.get(arrow.from.capability), nodes.get(arrow.to.capability)];
    const kind = arrow.from.kind === 'fact' ? 'delivers' : 'sends';
    if (from && to && from !== to) merged.set(`${from.id} ${kind} ${to.id}`, { from, kind, to });
  }
  return { nodes: [...nodes.values()], arrows: [...merged.values()] };
}

/** The arrows, grouped so that no two groups share a node. */
export function connectedParts(arrows: readonly Arrow[]): Arrow[][] {
  const ends = arrows.flatMap(({ from, to }) => [[from, to] as const, [to, from] as const]);
  const neighbours = groupBy(ends, ([node]) => node);
  const firstOfPart = new Map<FlowNode, FlowNode>();
  for (const first of neighbours.keys()) {
    const reached = new Set(firstOfPart.has(first) ? [] : [first]);
    for (const node of reached) {
      firstOfPart.set(node, first);
      for (const [, next] of neighbours.get(node) ?? []) reached.add(next);
    }
  }
  return [...groupBy(arrows, ({ from }) => firstOfPart.get(from)).values()];
}
