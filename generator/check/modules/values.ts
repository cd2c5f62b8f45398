import type { Module } from './module.js';
import type { Binding } from './scopes.js';
import { type FunctionNode, memberName, type Node, type NodeOf, wrapped } from './syntax.js';

export interface Text {
  readonly kind: 'text';
  readonly text: string;
  readonly node: Node;
  /** True when a condition may keep this text from reaching the expression. */
  readonly conditional?: boolean;
}

/** One thing that an expression may evaluate to. */
export type Value =
  | Text
  | { readonly kind: 'function'; readonly node: FunctionNode }
  | { readonly kind: 'object'; readonly node: NodeOf<'ObjectExpression' | 'TSEnumBody'> }
  | { readonly kind: 'array'; readonly node: NodeOf<'ArrayExpression'> }
  | { readonly kind: 'namespace'; readonly module: Module }
  /** A handler's `d`, and one of its methods. */
  | { readonly kind: 'decider' }
  | { readonly kind: 'method'; readonly name: string }
  /** A handler's input or state, or text that is built from it. */
  | { readonly kind: 'data' }
  /** Null, a number or a boolean. */
  | { readonly kind: 'scalar' }
  | { readonly kind: 'unknown' };

export const UNKNOWN: Value = { kind: 'unknown' };
export const DATA: Value = { kind: 'data' };
export const DECIDER: Value = { kind: 'decider' };
export const SCALAR: Value = { kind: 'scalar' };

/** More possibilities than this are not worth following. */
const MOST_VALUES = 500;

export function distinct(values: readonly Value[]): readonly Value[] {
  const set = [...new Set(values)];
  return set.length > MOST_VALUES ? [UNKNOWN] : set;
}

export function conditional(values: readonly Value[]): readonly Value[] {
  return values.map((value) => (value.kind === 'text' && !value.conditional ? { ...value, conditional: true } : value));
}

/** The text that a template or `+` makes of its parts. */
export function concatenated(parts: readonly (readonly Value[])[], node: Node): readonly Value[] {
  if (parts.some((values) => values.includes(DATA))) return [DATA];
  let texts = [''];
  for (const values of parts) {
    if (!values.every((value) => value.kind === 'text') || texts.length * values.length > MOST_VALUES) return [UNKNOWN];
    texts = texts.flatMap((start) => values.map(({ text }) => start + text));
    if (texts.some((text) => text.length > 1000)) return [UNKNOWN];
  }
  return texts.map((text) => ({ kind: 'text', text, node, conditional: texts.length > 1 }));
}

export interface Usage {
  /** The right-hand sides of the assignments to it. */
  readonly assigned: readonly Node[];
  /** True when the variable's contents change after it is declared. */
  readonly mutated: boolean;
  /** True when the variable, or a member of it, is compared with something other than null. */
  readonly compared: boolean;
}

export function usageOf({ references }: Binding): Usage {
  const usage = { assigned: [] as Node[], mutated: false, compared: false };
  for (const reference of references) {
    const whole = wrapped(reference);
    let use = whole;
    while (use.parent?.type === 'MemberExpression' && use.parent.object === use) use = wrapped(use.parent);
    const user = use.parent as Node;
    if (user.type === 'AssignmentExpression' && user.left === use) {
      if (use === whole && user.operator !== '+=') usage.assigned.push(user.right);
      else usage.mutated = true;
    } else if (user.type === 'CallExpression' && user.callee.type === 'MemberExpression') {
      const mutators = user.callee === use ? /^(push|unshift|splice)$/ : /^(assign|definePropert(y|ies))$/;
      const isTarget = user.callee === use || user.arguments[0] === use;
      if (isTarget && mutators.test(memberName(user.callee) ?? '')) usage.mutated = true;
    } else if (user.type === 'ArrayPattern' || user.parent?.type === 'ObjectPattern') {
      usage.mutated = true;
    } else if (user.type === 'SwitchStatement' || (user.type === 'BinaryExpression' && isComparison(user))) {
      usage.compared = true;
    }
  }
  return usage;
}

function isComparison({ operator, left, right }: NodeOf<'BinaryExpression'>): boolean {
  const isNull = (side: Node): boolean =>
    (side.type === 'Literal' && side.value === null) || (side.type === 'Identifier' && side.name === 'undefined');
  return /^[!=]=/.test(operator) && !isNull(left) && !isNull(right);
}
