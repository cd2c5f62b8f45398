// Writes a graph as a Mermaid flowchart.
import { type Arrow, type ArrowKind, endsOf, type FlowNode, type NodeKind } from './graph.js';

/** Mermaid's own limits, past which a code host shows an error in place of the picture. */
const MOST_ARROWS = 500;
const MOST_CHARACTERS = 50_000;

/** Top to bottom, or left to right. */
type Direction = 'TB' | 'LR';

// Each fill comes with its text colour, so that the picture reads on a dark page too.
const LOOKS: Readonly<Record<NodeKind, readonly [open: string, close: string, style: string]>> = {
  command: ['[', ']', 'fill:#cfe3ff,stroke:#2f6fd0,color:#111'],
  internal: ['[', ']', 'fill:#f1f6ff,stroke:#2f6fd0,stroke-dasharray:4 3,color:#111'],
  task: ['[[', ']]', 'fill:#ffd9e3,stroke:#c23a63,color:#111'],
  fact: ['([', '])', 'fill:#ffe2b8,stroke:#c77700,color:#111'],
  reaction: ['{{', '}}', 'fill:#e8dcff,stroke:#7a4fd0,color:#111'],
  view: ['[(', ')]', 'fill:#d3f2d6,stroke:#2e8b3e,color:#111'],
  query: ['[/', '/]', 'fill:#f0fbf1,stroke:#2e8b3e,color:#111'],
  schedule: ['>', ']', 'fill:#eee,stroke:#777,color:#111'],
  capability: ['(', ')', 'fill:#eee,stroke:#555,color:#111'],
};

const TIGHT = `%%{init: ${JSON.stringify({ flowchart: { nodeSpacing: 16, rankSpacing: 32, padding: 8 } })}}%%`;

const LINES: Readonly<Record<ArrowKind, string>> = {
  emits: '-->',
  delivers: '-->',
  sends: '==>',
  timer: '-. timer .->',
  failure: '-. fails .->',
  rejection: '-. rejected .->',
  feeds: '-->',
};

/** Anything but plain words becomes an entity, so that no name is read as Mermaid, Markdown or HTML. */
function labelText(text: string): string {
  return text.replace(/[^\p{L}\p{N} ,/-]/gu, (sign) => `#${sign.codePointAt(0)};`);
}

function labelOf({ kind, name, capability }: FlowNode, focus: string | undefined): string {
  if (kind === 'reaction') return labelText(capability);
  if (kind === 'schedule') return `every ${labelText(name)}`;
  const isOwned =
    (kind === 'command' || kind === 'internal' || kind === 'task' || focus !== undefined) && kind !== 'capability';
  return labelText(name) + (isOwned && capability !== focus ? `<br>(${labelText(capability)})` : '');
}

// Ids are made of names and not of positions, so that adding a command changes only its own lines.
function idOf({ id }: FlowNode): string {
  return id.replace(/[^A-Za-z0-9]/g, (sign) => (sign === ' ' ? '_' : sign === '-' ? '__' : `_${sign.charCodeAt(0)}_`));
}

function flowchart(arrows: readonly Arrow[], direction: Direction, focus: string | undefined): string {
  const nodes = [...endsOf(arrows)];
  const lines = [
    ...nodes.map((node) => {
      const [open, close] = LOOKS[node.kind];
      return `${idOf(node)}${open}"${labelOf(node, focus)}"${close}:::${node.kind}`;
    }),
    ...arrows.map(({ from, kind, to }) => `${idOf(from)} ${LINES[kind]} ${idOf(to)}`),
    ...[...new Set(nodes.map(({ kind }) => kind))].sort().map((kind) => `classDef ${kind} ${LOOKS[kind][2]}`),
    TIGHT,
  ];
  return `flowchart ${direction}\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

/** One chart or, where Mermaid would refuse that, several. Owners are named, except the one in `focus`. */
export function flowcharts(arrows: readonly Arrow[], direction: Direction, focus?: string): string[] {
  if (arrows.length === 0) return [];
  const chart = arrows.length < MOST_ARROWS ? flowchart(arrows, direction, focus) : undefined;
  if (chart !== undefined && (chart.length < MOST_CHARACTERS || arrows.length === 1)) return [chart];
  const middle = arrows.length >> 1;
  return [arrows.slice(0, middle), arrows.slice(middle)].flatMap((half) => flowcharts(half, direction, focus));
}
