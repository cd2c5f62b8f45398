// Finds the reads that no guard, later read or handler looks at (ATLAS110).
import { functionsOf, guardCodes, pathsOf, pathsOfAnswer } from '../../../runtime/spec-entry.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { unusedRead } from '../../diagnostics/rules/modules.js';
import type { Capability } from '../../model/model.js';
import type { Match } from './handlers.js';
import { type DecidingHandler, isStub } from './outline.js';
import { descendants, type FunctionNode, memberName, type Node, nameOf, wrapped } from './syntax.js';

/** The places where members of one object go on to, by member. Undefined when the object may be used as a whole. */
type Members = { readonly name: string; readonly place: Node }[] | undefined;

function combine(parts: readonly Members[]): Members {
  return parts.includes(undefined) ? undefined : parts.flatMap((part) => part ?? []);
}

/** Whether the identifier refers to a variable, and is not the name of a member. */
function isReference(node: Node): boolean {
  const { parent } = node;
  if (parent?.type === 'MemberExpression') return parent.computed || parent.property !== node;
  return parent?.type !== 'Property' || parent.computed || parent.shorthand || parent.key !== node;
}

/** Follows the object at `place`, which is a pattern that receives it or an expression that gives it. */
function membersAt(place: Node, nodes: readonly Node[], isPattern: boolean): Members {
  if (!isPattern) {
    const whole = wrapped(place);
    const { parent } = whole;
    if (parent?.type === 'VariableDeclarator' && parent.init === whole && parent.id.type === 'ObjectPattern')
      return membersAt(parent.id, nodes, true);
    const name = parent?.type === 'MemberExpression' && parent.object === whole ? memberName(parent) : undefined;
    return name === undefined || !parent ? undefined : [{ name, place: parent }];
  }
  if (place.type === 'Identifier') {
    // Another variable of the same name counts as a use, which can only hide a warning.
    const uses = nodes.filter(
      (node) =>
        node.type === 'Identifier' && node.name === place.name && node.start !== place.start && isReference(node),
    );
    return combine(uses.map((use) => membersAt(use, nodes, false)));
  }
  if (place.type !== 'ObjectPattern') return undefined;
  return combine(
    place.properties.map((part) => {
      const name = part.type === 'Property' && !part.computed ? nameOf(part.key) : undefined;
      return name === undefined || part.type !== 'Property' ? undefined : [{ name, place: part.value }];
    }),
  );
}

/** The members of `state` that the function names. */
function stateUsedBy(handler: FunctionNode): Members {
  const [context] = handler.params;
  const nodes = descendants(handler);
  if (isStub(handler) || nodes.some((node) => node.type === 'Identifier' && node.name === 'arguments'))
    return undefined;
  const members = context ? membersAt(context, nodes, true) : [];
  const states = members?.filter(({ name }) => name === 'state');
  return states && combine(states.map(({ place }) => membersAt(place, nodes, place.type !== 'MemberExpression')));
}

function unusedBy({ name: handler, reads, readsAt }: DecidingHandler, used: ReadonlySet<string>): Diagnostic[] {
  return reads.flatMap((read, place) => {
    const isChained = reads
      .slice(place + 1)
      .some(
        (later) =>
          functionsOf(later).length > 0 ||
          pathsOf(later).some(([root, name]) => root === 'state' && name === read.name),
      );
    const at = readsAt.get(read.name);
    const isUsed = used.has(read.name) || isChained || guardCodes(read).length > 0;
    return isUsed || !at ? [] : [unusedRead.at(at, { handler, read: read.name })];
  });
}

export function checkReadsUsed(found: Match['handlers']): Diagnostic[] {
  return [...found].flatMap(([handler, values]) => {
    if (handler.reads.length === 0 || values.length === 0 || handler.allow.includes(unusedRead.code)) return [];
    const used = combine(values.map((value) => (value.kind === 'function' ? stateUsedBy(value.node) : undefined)));
    return used ? unusedBy(handler, new Set(used.map(({ name }) => name))) : [];
  });
}

export function checkReadsAnswered({ queries }: Capability): Diagnostic[] {
  return queries.flatMap((query) => {
    if (!query.answer || query.allow.includes(unusedRead.code)) return [];
    const used = pathsOfAnswer(query.answer).flatMap(([root, name = '']) => (root === 'state' ? [name] : []));
    return unusedBy(query, new Set(used));
  });
}
