// Finds what a call runs: the user's own function, the standard library or a package.
import { memberName, type Node } from '../syntax.js';
import { type Frames, MOST_PARAMETERS, TARGET, THIS } from './frames.js';
import { ANY, gather, NOTHING, PROTOTYPE, type Thing, type Things, union } from './heap.js';
import { callGlobal, callMethod, callPackage, type LibraryCall } from './library.js';

export function callMember(frames: Frames, call: LibraryCall, owners: Things, name: string, target: Node): Things {
  if (owners.size === 0) return callMethod(call, undefined, name, target);
  return gather(owners, (owner) => {
    const self = new Set([owner]);
    const maker = frames.globals.get(owner.node);
    if (maker?.startsWith('Intl.')) frames.globals.set(call.node, `${maker}.${name}`);
    const members = [...frames.member(self, name, target)];
    const own = members.filter(({ kind }) => kind === 'function' || kind === 'bound');
    if (own.length > 0) frames.heap.frame.ownMethods.push(call.node);
    const isKnown = own.length > 0 || owner.kind === 'global' || owner.kind === 'namespace';
    if (isKnown) return gather(members, (member) => callThing(frames, call, member, self));
    return callMethod(call, owner, name, target);
  });
}

/** `f.call(…)`, `f.apply(…)` and `f.bind(…)`. Undefined when `f` is no function. */
export function callIndirectly(
  frames: Frames,
  call: LibraryCall,
  callees: Things,
  how: string,
  source: Node,
): Things | undefined {
  const { heap, node } = call;
  const [self = NOTHING, ...rest] = call.given;
  const given = how === 'apply' ? spread(heap.member(rest[0] ?? NOTHING, ANY)) : rest;
  const functions = new Set([...callees].filter(({ kind }) => kind === 'function'));
  // As in `Array.prototype.push.apply(list, more)` and `list.push.bind(list)`.
  const borrowed = (functions.size === 0 && source.type === 'MemberExpression' && memberName(source)) || '';
  if (functions.size === 0 && (!borrowed || [...callees].some(({ kind }) => kind === 'object'))) return undefined;
  if (borrowed && how !== 'bind')
    return callMember(frames, { ...call, given }, self, borrowed, node.arguments[0] ?? node);
  if (how !== 'bind') return gather(functions, (callee) => frames.invoke(callee, node, given, self));
  const bound = heap.make('bound', node, borrowed);
  heap.write(bound, TARGET, functions);
  heap.write(bound, THIS, self);
  for (const [at, things] of given.entries()) heap.write(bound, at, things);
  return new Set([bound]);
}

export function callThing(frames: Frames, call: LibraryCall, callee: Thing, self: Things): Things {
  const { heap, node, given } = call;
  if (callee.kind === 'global') {
    frames.globals.set(node, callee.name);
    return callGlobal(call, callee.name);
  }
  if (callee.kind === 'foreign' || callee.kind === 'data') return callPackage(call);
  if (node.type !== 'NewExpression') return frames.invoke(callee, node, given, self);
  const instance = heap.make('object', node);
  heap.write(instance, PROTOTYPE, heap.read(callee, 'prototype'));
  return union(new Set([instance]), frames.invoke(callee, node, given, new Set([instance])));
}

/** A spread argument may fill any parameter. */
export function spread(things: Things): Things[] {
  return Array.from({ length: MOST_PARAMETERS }, () => things);
}
