// Checks the rejection codes (ATLAS015) and writes (ATLAS017) in a decide module against its spec.
import { cached, closest, RUNTIME_CODES } from '../../../runtime/spec-entry.js';
import { rules } from '../../diagnostics/catalogue.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { Findings } from '../../diagnostics/findings.js';
import { quote, suggestion } from '../../diagnostics/wording.js';
import type { Capability, System } from '../../model/model.js';
import { checkRejectionCode } from '../../model/names.js';
import type { Flow } from './flow.js';
import type { Match } from './handlers.js';
import { type Graph, spanOf } from './module.js';
import { type DecidingHandler, isStub } from './outline.js';
import { type Call, descendants, type FunctionNode, memberName, type Node, nameOf } from './syntax.js';
import { DATA, DECIDER, type Text, UNKNOWN, type Value } from './values.js';

export interface Effects {
  readonly diagnostics: readonly Diagnostic[];
  /** The collections named by a write or removal that the capability does not own. */
  readonly foreign: readonly Text[];
}

export function checkEffects(capability: Capability, flow: Flow, graph: Graph, found: Match['handlers']): Effects {
  const handlers = new Map<FunctionNode, DecidingHandler[]>();
  for (const [handler, values] of found) {
    for (const value of values) {
      if (value.kind === 'function') cached(handlers, value.node, () => []).push(handler);
    }
  }
  const decisions = traceDecisions(flow, [...handlers.keys()]);
  const callsOf = (...methods: string[]): Call[] =>
    decisions.calls.filter(({ method }) => methods.includes(method)).map(({ call }) => call);

  const all = [...capability.commands, ...capability.reactions, ...capability.queries];
  const findings = new Findings();
  const explained = new Set<string>();
  for (const call of callsOf('reject')) {
    // A helper may serve several handlers, so there any of the capability's codes will do.
    const owners = handlersAround(call, handlers);
    const codes = new Set((owners ?? all).flatMap(({ rejects }) => rejects));
    for (const value of firstArgument(flow, call)) {
      if (value === DATA) {
        findings.add(notConstant(call));
        for (const code of codes) explained.add(code);
      } else if (value.kind === 'text' && !codes.has(value.text) && isCertain(value, call)) {
        const meant = closest(value.text, codes);
        if (meant) explained.add(meant);
        if (checkRejectionCode(findings, { name: value.text, at: spanOf(value.node) })) {
          findings.add(unknownCode(value, call, owners?.[0], meant));
        }
      }
    }
  }

  const listsCodes = all.some(({ listedRejects }) => listedRejects.length > 0);
  const produced = listsCodes && producedCodes(flow, graph, decisions, [...found.values()].flat());
  for (const [handler, values] of found) {
    if (!produced || values.some((value) => value.kind === 'function' && isStub(value.node))) continue;
    for (const { code, at } of handler.listedRejects) {
      if (produced.has(code) || explained.has(code)) continue;
      const message = `${quote(handler.name)} lists the code ${quote(code)}, but neither its module nor a helper produces it`;
      findings.add(
        rules.rejectionCode.at(at, {
          message,
          help: `Return \`d.reject('${code}')\` where it applies, or take the code off the list.`,
        }),
      );
    }
  }

  const owned = new Set(capability.collections.map(({ name }) => name));
  const targets = callsOf('write', 'remove').flatMap((call) =>
    firstArgument(flow, call).filter((value): value is Text => value.kind === 'text' && isCertain(value, call)),
  );
  return { diagnostics: findings.list(), foreign: targets.filter(({ text }) => !owned.has(text)) };
}

function firstArgument(flow: Flow, { arguments: [first] }: Call): readonly Value[] {
  return first ? flow.valuesOf(first) : [];
}

function isCertain({ conditional, node }: Text, call: Call): boolean {
  return !conditional || node.parent === call;
}

function handlersAround(node: Node, handlers: ReadonlyMap<Node, DecidingHandler[]>): DecidingHandler[] | undefined {
  return handlers.get(node) ?? (node.parent ? handlersAround(node.parent, handlers) : undefined);
}

function notConstant(call: Call): Diagnostic {
  return rules.rejectionCode.at(spanOf(call.arguments[0] as Node), {
    message: 'this rejection code is made from data, and must be a constant',
    help: "Callers rely on a fixed list of codes. Put what varies in the params: `d.reject('wrong-status', { status })`.",
  });
}

function unknownCode({ text, node }: Text, call: Call, owner: DecidingHandler | undefined, meant?: string): Diagnostic {
  const message = owner
    ? `the spec gives ${quote(owner.name)} no code ${quote(text)}`
    : `no handler of this capability has the code ${quote(text)}`;
  // An example that expects one of the runtime's own codes does not give it to the handler.
  const declare = Object.hasOwn(RUNTIME_CODES, text)
    ? "The runtime has this code too, so an example is not enough. List it under the handler's `rejects:`."
    : `Add an example with \`expect: { rejects: ${text} }\`, or list the code under the handler's \`rejects:\`.`;
  const related = [
    ...(node.parent === call ? [] : [{ at: spanOf(call.callee), label: 'it is used here' }]),
    ...(owner ? [{ at: owner.at, label: 'the handler is declared here' }] : []),
  ];
  return rules.rejectionCode.at(spanOf(node), {
    message,
    related,
    help: meant ? `Did you mean ${quote(meant)}?` : declare,
  });
}

/** Every code that the files may produce, or undefined when code outside them may add any. */
function producedCodes(
  flow: Flow,
  graph: Graph,
  { calls, escapes }: Decisions,
  handlers: Value[],
): Set<string> | undefined {
  const modules = [...graph.keys()];
  if (modules.some(({ errors }) => errors.length > 0)) return undefined;
  const nodes = modules.flatMap((module) => module.nodes);
  // `d` can be passed in ways that are not followed, so every call that is spelled `reject(…)` counts.
  const spelled = nodes.filter((node): node is Call => {
    if (node.type !== 'CallExpression') return false;
    return (node.callee.type === 'MemberExpression' ? memberName(node.callee) : nameOf(node.callee)) === 'reject';
  });
  const traced = calls.filter(({ method }) => method === 'reject').map(({ call }) => call);
  const values = [...new Set([...spelled, ...traced])].flatMap((call) => firstArgument(flow, call));
  const codes = values.flatMap((value) => (value.kind === 'text' ? [value.text] : []));
  if (!escapes && !values.includes(UNKNOWN) && !handlers.includes(UNKNOWN)) return new Set(codes);

  const loadsUnseenCode = [...graph].some(([{ imports }, links]) =>
    imports.some(({ specifier }) => !links.has(specifier) && !specifier.startsWith('atlas-spec/')),
  );
  if (loadsUnseenCode) return undefined;
  // A code that could not be followed is still written somewhere in the files, as a string or as a key.
  const written = nodes.flatMap((node) => {
    if (node.type === 'TemplateElement') return [node.value.cooked];
    return node.type === 'Literal' || node.parent?.type === 'Property' ? [nameOf(node)] : [];
  });
  return new Set([...codes, ...written.filter((text) => typeof text === 'string')]);
}

export function foreignWrite({ text, node }: Text, capability: Capability, system: System): Diagnostic {
  const message = `${quote(capability.name)} does not own a collection ${quote(text)}, so it cannot change it`;
  for (const owner of system.capabilities) {
    const collection = owner.collections.find(({ name }) => name === text);
    if (!collection) continue;
    return rules.foreignWrite.at(spanOf(node), {
      message,
      related: [{ at: collection.at, label: `${quote(owner.name)} owns it` }],
      help: `Send ${quote(owner.name)} a command, or emit a fact that it reacts to.`,
    });
  }
  const owned = capability.collections.map(({ name }) => name);
  return rules.foreignWrite.at(spanOf(node), { message, help: suggestion(text, owned, 'Declare it under `owns:`.') });
}

interface Decisions {
  /** The calls of `d.reject`, `d.write` and so on. */
  readonly calls: readonly { readonly method: string; readonly call: Call }[];
  /** `d` is passed to a function that could not be found. */
  readonly escapes: boolean;
}

/** Each pass of `traceDecisions` follows one more level of functions that are passed as arguments. */
const MOST_PASSES = 8;

const callsByFunction = new WeakMap<FunctionNode, readonly Call[]>();

function callsIn(node: FunctionNode): readonly Call[] {
  return cached(callsByFunction, node, () => descendants(node).filter((inner) => inner.type === 'CallExpression'));
}

/** Follows each handler's `d` through the helpers that it is passed to. */
function traceDecisions(flow: Flow, handlers: readonly FunctionNode[]): Decisions {
  for (const handler of handlers) flow.addCall(handler, null);
  const reached = new Set<Call>();
  for (let pass = 0, revision = -1; pass < MOST_PASSES && revision !== flow.revision; pass++) {
    revision = flow.revision;
    for (const call of Array.from(flow.called.keys()).flatMap(callsIn)) reached.add(call);
    for (const call of reached) {
      for (const callee of flow.valuesOf(call.callee)) {
        if (callee.kind !== 'function') continue;
        flow.addCall(callee.node, call);
        for (const inner of callsIn(callee.node)) reached.add(inner);
      }
    }
  }
  return {
    calls: [...reached].flatMap((call) =>
      flow.valuesOf(call.callee).flatMap((callee) => (callee.kind === 'method' ? [{ method: callee.name, call }] : [])),
    ),
    escapes: [...reached].some(
      ({ callee, arguments: given }) =>
        flow.valuesOf(callee).includes(UNKNOWN) &&
        given.some((argument) => argument.type === 'Identifier' && flow.valuesOf(argument).includes(DECIDER)),
    ),
  };
}
