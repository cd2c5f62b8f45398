// Follows each handler's `d` through the helpers that it is passed to.
import type { Flow } from './flow.js';
import { type Call, descendants, type FunctionNode } from './syntax.js';
import { DECIDER, UNKNOWN } from './values.js';

export interface Decisions {
  /** The calls of `d.reject`, `d.write` and so on. */
  readonly calls: readonly { readonly method: string; readonly call: Call }[];
  /** `d` is passed to a function that could not be found. */
  readonly escapes: boolean;
}

/** Each pass follows one more function that is itself passed as an argument. */
const MOST_PASSES = 8;

const callsByFunction = new WeakMap<FunctionNode, readonly Call[]>();

function callsIn(node: FunctionNode): readonly Call[] {
  const calls = callsByFunction.get(node) ?? descendants(node).filter((inner) => inner.type === 'CallExpression');
  callsByFunction.set(node, calls);
  return calls;
}

export function traceDecisions(flow: Flow, handlers: readonly FunctionNode[]): Decisions {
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
