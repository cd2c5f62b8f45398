import { groupBy, Misuse } from '../../../runtime/spec-entry.js';
import { suggestion } from '../../diagnostics/wording.js';
import type { System } from '../../model/model.js';
import { MARKER, paragraphs } from '../../print/marker.js';
import { type Arrow, endsOf, type FlowNode, type Graph, graphOf } from './graph.js';
import { flowcharts } from './mermaid.js';

/** Past this many arrows, a picture of every message is too dense to follow. */
const MOST_LEGIBLE = 150;
/** Flows of at most this many arrows share one picture. */
const SHORT_FLOW = 5;

const LEGEND = `Commands are blue boxes (dashed if internal), facts are orange, a capability's reaction to a fact is a purple hexagon,
tasks are pink, and views and their queries are green. A thick arrow sends a command; a dotted one is a timer, a
task's failure or a command's rejection.`;

const OVERVIEW_LEGEND = `The system is too large for one picture of its messages, so an arrow here stands for all the facts (thin) or commands
(thick) that go from one capability to another. \`atlas map --capability NAME\` draws the messages of one.`;

/** A heading and its charts, or nothing when there are none. */
function section(heading: string, charts: readonly string[]): string[] {
  return charts.length > 0 ? [`## ${heading}`, ...charts.map((chart) => `\`\`\`mermaid\n${chart}\n\`\`\``)] : [];
}

/** One capability, with whatever is one arrow away from it. */
function around({ nodes, arrows }: Graph, capability: string): Graph {
  const near = arrows.filter(({ from, to }) => from.capability === capability || to.capability === capability);
  const touched = endsOf(near);
  return { nodes: nodes.filter((node) => node.capability === capability || touched.has(node)), arrows: near };
}

/** A node for each capability, and between two of them at most one arrow for facts and one for commands. */
function betweenCapabilities({ arrows }: Graph, names: readonly string[]): Graph {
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
function connectedParts(arrows: readonly Arrow[]): Arrow[][] {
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

// Long flows run down the page, because a code host shrinks a picture to the page's width. Views stand apart,
// since nearly every fact leads to one and those arrows would cross all others.
function sectionsOf(arrows: readonly Arrow[], focus: string | undefined): string[] {
  const flows = connectedParts(arrows.filter(({ kind }) => kind !== 'feeds'));
  const long = flows.filter(({ length }) => length > SHORT_FLOW).sort((a, b) => b.length - a.length);
  const short = flows.filter(({ length }) => length <= SHORT_FLOW).flat();
  const views = arrows.filter(({ kind }) => kind === 'feeds');
  const charts = [...long.flatMap((it) => flowcharts(it, 'TB', focus)), ...flowcharts(short, 'LR', focus)];
  return [...section('Flows', charts), ...section('Views', flowcharts(views, 'LR', focus))];
}

function pageOf(title: string, { nodes, arrows }: Graph, sections: readonly string[], overview = false): string {
  const joined = endsOf(arrows);
  const alone = groupBy(
    nodes.filter((node) => !joined.has(node)),
    ({ capability }) => capability,
  );
  const loners = [...alone].map(([capability, own]) => {
    const names = own.map(({ name }) => `\`${name}\``).join(', ');
    return `- \`${capability}\`${overview ? '' : `: ${names}`}`;
  });
  const last = loners.length > 0 ? ['## Without arrows', loners.join('\n')] : [];
  return paragraphs(`<!-- ${MARKER} -->`, `# ${title}`, overview ? OVERVIEW_LEGEND : LEGEND, sections, last);
}

/** A Markdown page with the system's picture, or that of one capability and its neighbours. */
export function renderMap(system: System, capability?: string): string {
  const names = system.capabilities.map(({ name }) => name);
  const graph = graphOf(system);
  if (capability !== undefined) {
    if (!names.includes(capability)) {
      const help = suggestion(capability, names, 'Each folder in generated/ has the name of one.');
      throw new Misuse(`there is no capability ${capability}`, help);
    }
    const near = around(graph, capability);
    return pageOf(`Map of ${capability}`, near, sectionsOf(near.arrows, capability));
  }
  if (names.length === 1 || graph.arrows.length <= MOST_LEGIBLE)
    return pageOf('Map', graph, sectionsOf(graph.arrows, undefined));
  const coarse = betweenCapabilities(graph, names);
  return pageOf('Map', coarse, section('Capabilities', flowcharts(coarse.arrows, 'LR')), true);
}
