// Who causes what, as nodes and arrows that know nothing of Mermaid.
import { type Access, cached, type EffectContract, sourcesOf } from '../../../runtime/spec-entry.js';
import type { Capability, System } from '../../model/model.js';

export type NodeKind =
  'command' | 'internal' | 'task' | 'fact' | 'reaction' | 'view' | 'query' | 'schedule' | 'capability';

export interface FlowNode {
  readonly id: string;
  readonly kind: NodeKind;
  readonly name: string;
  readonly capability: string;
}

export type ArrowKind = 'emits' | 'delivers' | 'sends' | 'timer' | 'failure' | 'rejection' | 'feeds';

export interface Arrow {
  readonly from: FlowNode;
  readonly to: FlowNode;
  readonly kind: ArrowKind;
}

export interface Graph {
  readonly nodes: readonly FlowNode[];
  readonly arrows: readonly Arrow[];
}

export function endsOf(arrows: readonly Arrow[]): Set<FlowNode> {
  return new Set(arrows.flatMap(({ from, to }) => [from, to]));
}

type Link = readonly [from: string, kind: ArrowKind, to: string];

function effectLinks(from: string, { emits, sends, schedules }: EffectContract): Link[] {
  return [
    ...emits.map((name): Link => [from, 'emits', `fact ${name}`]),
    ...sends.map((name): Link => [from, 'sends', `command ${name}`]),
    ...schedules.map((name): Link => [from, 'timer', `command ${name}`]),
  ];
}

function nodesOf({ name: capability, commands, tasks, facts, reactions, views, queries }: Capability): FlowNode[] {
  const node = (kind: NodeKind, id: string, name: string): FlowNode => ({ id, kind, name, capability });
  const kindOf = (access: Access): NodeKind => (access === 'internal' ? 'internal' : 'command');
  return [
    ...commands.flatMap(({ name, every }) => (every ? [node('schedule', `every ${name}`, every.cron)] : [])),
    ...commands.map(({ name, access }) => node(kindOf(access), `command ${name}`, name)),
    ...tasks.map(({ name }) => node('task', `command ${name}`, name)),
    ...facts.map(({ name }) => node('fact', `fact ${name}`, name)),
    ...reactions.map(({ name }) => node('reaction', `on ${capability} ${name}`, name)),
    ...views.map(({ name }) => node('view', `view ${name}`, name)),
    ...queries.map(({ name }) => node('query', `query ${name}`, name)),
  ];
}

function linksOf({ name: capability, commands, tasks, reactions, views, queries, sends: all }: Capability): Link[] {
  return [
    ...commands.flatMap(({ name, every }): Link[] => (every ? [[`every ${name}`, 'timer', `command ${name}`]] : [])),
    ...commands.flatMap((command) => effectLinks(`command ${command.name}`, command)),
    ...tasks.flatMap(({ name, sends, onFailure }): Link[] => [
      // A task without a `sends:` list may send all that its capability sends. An arrow to itself would then mislead.
      ...sends
        .filter((it) => it !== onFailure && (it !== name || sends.length < all.length))
        .map((it): Link => [`command ${name}`, 'sends', `command ${it}`]),
      ...(onFailure ? [[`command ${name}`, 'failure', `command ${onFailure}`] as const] : []),
    ]),
    ...all.flatMap(({ name, onRejected = 'ignore' }): Link[] =>
      onRejected === 'ignore' ? [] : [[`command ${name}`, 'rejection', `command ${onRejected}`]],
    ),
    ...reactions.flatMap((reaction): Link[] => [
      [`fact ${reaction.name}`, 'delivers', `on ${capability} ${reaction.name}`],
      ...effectLinks(`on ${capability} ${reaction.name}`, reaction),
    ]),
    ...views.flatMap((view) => view.on.map(({ name }): Link => [`fact ${name}`, 'feeds', `view ${view.name}`])),
    ...queries.flatMap(({ name, reads }) => {
      const viewsRead = reads.flatMap(sourcesOf).flatMap((source) => ('view' in source ? [source.view] : []));
      return [...new Set(viewsRead)].map((view): Link => [`view ${view}`, 'feeds', `query ${name}`]);
    }),
  ];
}

// In watch mode an unchanged capability is the same object as before, so its part need not be worked out again.
const parts = new WeakMap<Capability, { readonly nodes: FlowNode[]; readonly links: Link[] }>();

export function graphOf({ capabilities }: System): Graph {
  const all = capabilities.map((capability) =>
    cached(parts, capability, () => ({ nodes: nodesOf(capability), links: linksOf(capability) })),
  );
  const nodes = all.flatMap((part) => part.nodes);
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const arrows = all.flatMap(({ links }) =>
    links.flatMap(([fromId, kind, toId]) => {
      const [from, to] = [byId.get(fromId), byId.get(toId)];
      return from && to ? [{ from, to, kind }] : [];
    }),
  );
  return { nodes, arrows };
}
