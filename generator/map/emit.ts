import { suggestion } from '../diagnostics/wording.js';
import type { Files } from '../emit/index.js';
import { template } from '../emit/print/template.js';
import type { System } from '../model/model.js';
import { Misuse } from '../project/errors.js';
import { graphOf } from './graph.js';
import { flowcharts } from './mermaid.js';
import { around, betweenCapabilities } from './scope.js';

/** Past this many nodes and arrows, one picture of everything is too dense to follow. */
const MOST_LEGIBLE = 250;

const render = template<{ title: string; overview: boolean; charts: readonly string[] }>(
  new URL('./templates/map.hbs', import.meta.url),
);

/** A Markdown page with the system's picture, or that of one capability and its neighbours. */
export function renderMap(system: System, capability?: string): string {
  const names = system.capabilities.map(({ name }) => name);
  const graph = graphOf(system);
  if (capability === undefined) {
    const overview = names.length > 1 && graph.nodes.length + graph.arrows.length > MOST_LEGIBLE;
    return render({ title: 'Map', overview, charts: flowcharts(overview ? betweenCapabilities(graph, names) : graph) });
  }
  if (!names.includes(capability)) {
    const help = suggestion(capability, names, 'Each folder in generated/ has the name of one.');
    throw new Misuse(`there is no capability ${capability}`, help);
  }
  return render({
    title: `Map of ${capability}`,
    overview: false,
    charts: flowcharts(around(graph, capability), capability),
  });
}

export function emitMap(system: System): Files {
  return [['map.md', renderMap(system)]];
}
