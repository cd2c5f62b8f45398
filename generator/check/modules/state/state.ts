import { cached, compareText } from '../../../../runtime/spec-entry.js';
import type { Diagnostic } from '../../../diagnostics/diagnostic.js';
import { sharedState } from '../../../diagnostics/rules/modules.js';
import { quote } from '../../../diagnostics/wording.js';
import { type Graph, type Module, moduleOf, spanOf } from '../module.js';
import type { Node } from '../syntax.js';
import type { Change } from './heap.js';
import { Tracer } from './trace.js';

/** What a module and its helpers do with the objects that they make. */
export interface Trace {
  /** The changes to what was made while the files loaded, by code that runs later. */
  readonly leaks: readonly Change[];
  /** The expressions that may be a `Date`. */
  readonly dates: ReadonlySet<Node>;
  /** For each call of a global function, its name, such as `Intl.Collator`. */
  readonly globals: ReadonlyMap<Node, string>;
  /** The calls of methods that the user wrote. */
  readonly ownMethods: ReadonlySet<Node>;
}

/** For a top-level piece of a file, the others that change what it made while the files load. */
export type Changers = ReadonlyMap<Node, readonly Node[]>;

interface Tracing {
  readonly modules: readonly Module[];
  readonly changers: Changers;
  /** The tracer stands where the files have loaded, until the whole trace is asked for. */
  rest: Tracer | Trace;
}

const tracings = new WeakMap<Module, Tracing>();

function tracingOf(graph: Graph): Tracing {
  const modules = [...graph.keys()];
  const entry = modules[0] as Module;
  const known = tracings.get(entry);
  if (known?.modules.length === modules.length && known.modules.every((module, at) => module === modules[at]))
    return known;

  const tracer = new Tracer(graph, entry);
  const found = new Map<Node, Set<Node>>();
  for (const { loading, changes } of tracer.frames.all) {
    for (const { origin } of changes)
      if (loading && loading !== origin) cached(found, origin, () => new Set()).add(loading);
  }
  const changers = new Map(Array.from(found, ([origin, pieces]) => [origin, [...pieces].sort(byPlace)]));
  const tracing = { modules, changers, rest: tracer };
  tracings.set(entry, tracing);
  return tracing;
}

/** This traces no handler, so that the digests which `atlas serve` needs at its start cost little. */
export function changersOf(graph: Graph): Changers {
  return tracingOf(graph).changers;
}

export function traceOf(graph: Graph): Trace {
  const tracing = tracingOf(graph);
  const { rest } = tracing;
  if (!(rest instanceof Tracer)) return rest;
  rest.callEverything();
  const { all: frames, globals } = rest.frames;
  tracing.rest = {
    leaks: frames.flatMap(({ loading, changes }) => (loading ? [] : changes)),
    dates: rest.dates,
    globals,
    ownMethods: new Set(frames.flatMap(({ ownMethods }) => ownMethods)),
  };
  return tracing.rest;
}

function byPlace(a: Node, b: Node): number {
  return compareText(moduleOf(a).file.path, moduleOf(b).file.path) || a.start - b.start;
}

const KEEP_A_RECORD = 'What must outlast a decision belongs in a record, and a cache in a file that only tasks import.';
const LONGEST_QUOTE = 40;

const WORDING: Readonly<Record<Change['what'], { readonly problem: string; readonly fix: string }>> = {
  variable: {
    problem: 'outlives the decision that changes it here',
    fix: `Declare it inside the handler, or make it a \`const\` that is set once. ${KEEP_A_RECORD}`,
  },
  object: {
    problem: 'may be an object that all decisions share, and is changed here',
    fix: `Change a copy, such as \`[...list]\` or \`structuredClone(value)\`, or get a new one from a function: \`const empty = () => ({ items: [] })\`. ${KEEP_A_RECORD}`,
  },
  pattern: {
    problem: 'has the flag `g` or `y`, so it remembers where the last decision stopped matching',
    fix: 'Drop the flag, use `text.matchAll(pattern)`, or write the expression inside the function.',
  },
  global: { problem: 'is global, and is changed here', fix: KEEP_A_RECORD },
};

export function reportLeak({ what, target, made }: Change): Diagnostic {
  const at = spanOf(target);
  const text = at.file.text.slice(at.start, at.end);
  const subject = text.length > LONGEST_QUOTE || /[\n`]/.test(text) ? 'this value' : quote(text);
  const { problem, fix } = WORDING[what];
  return sharedState.at(at, {
    problem: `${subject} ${problem}`,
    fix,
    made: what === 'global' || made === target ? undefined : spanOf(made),
  });
}
