// What the standard library does with the objects that it is given, and a guess at what a package does.
import { type Node, nameOf, unwrapped, wrapped } from '../syntax.js';
import { ANY, gather, type Heap, MAP_KEYS, NOTHING, PROTOTYPE, type Thing, type Things, union } from './heap.js';

export interface LibraryCall {
  readonly heap: Heap;
  readonly node: Node & { readonly arguments: readonly Node[] };
  readonly given: readonly Things[];
  /** Calls those of `callees` that are the user's functions. */
  callBack(callees: Things, given: readonly Things[]): Things;
}

export const CHANGES_ITS_OWNER =
  /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set|add|append|delete|clear|next|getOrInsert\w*|set[A-Z]\w+)$/;

/** `owner.name(…)`, where the user has written no such method. `target` is the expression for the owner. */
export function callMethod(call: LibraryCall, owner: Thing | undefined, name: string, target: Node): Things {
  const { heap, node, given, callBack } = call;
  const [first = NOTHING, second = NOTHING] = given;
  const self: Things = new Set(owner && [owner]);
  if (owner?.kind === 'foreign') {
    // Many packages have an `add` or `set` that returns a new value. One whose result is dropped must change something.
    if (CHANGES_ITS_OWNER.test(name) && wrapped(node).parent?.type === 'ExpressionStatement') heap.change(self, target);
    return callPackage(call);
  }
  if (CHANGES_ITS_OWNER.test(name) || (owner?.kind === 'pattern' && /^(test|exec)$/.test(name)))
    heap.change(self, target);
  if (owner?.kind === 'object') return NOTHING;
  // With the flag `g` these start from the beginning, and with `y` alone from where the last match ended.
  if (name === 'match' || name === 'replace') {
    const sticky = [...first].filter(({ kind, name: flags }) => kind === 'pattern' && !flags.includes('g'));
    heap.change(sticky, node.arguments[0] ?? node);
  }

  const items = heap.member(self, ANY);
  const keys = owner?.kind === 'map' ? heap.read(owner, MAP_KEYS) : NOTHING;
  const add = (things: Things, key: unknown = ANY): void => owner && heap.write(owner, key, things);
  const list = (things: Things): Things => heap.holding(node, things);
  const iterator = (things: Things): Things => heap.holding(node, things, 'iterator');
  const visit = (): Things => callBack(first, [items, keys, self]);
  switch (name) {
    case 'push':
    case 'unshift':
    case 'add':
    case 'fill':
      add(union(...given));
      return /^(add|fill)$/.test(name) ? self : NOTHING;
    case 'set':
      add(first, MAP_KEYS);
      add(second);
      return self;
    case 'splice':
      add(union(...given));
      return list(items);
    case 'sort':
    case 'toSorted':
      callBack(first, [items, items]);
      return name === 'sort' ? self : list(items);
    case 'reverse':
    case 'copyWithin':
      return self;
    case 'find':
    case 'findLast':
      visit();
      return items;
    case 'at':
    case 'get':
    case 'pop':
    case 'shift':
      return items;
    case 'next':
      return heap.holding(node, items, 'object');
    case 'map':
      return list(visit());
    case 'flatMap':
      return list(flattened(heap, visit()));
    case 'flat':
      return list(flattened(heap, items));
    case 'concat':
    case 'union':
      return list(union(items, flattened(heap, union(...given))));
    case 'with':
    case 'toSpliced':
      return list(union(items, ...given));
    case 'reduce':
    case 'reduceRight': {
      const total = heap.make('list', node, 'total');
      heap.write(total, ANY, given.length > 1 ? second : items);
      heap.write(total, ANY, callBack(first, [heap.read(total, ANY), items, NOTHING, self]));
      return heap.read(total, ANY);
    }
    case 'keys':
      return iterator(owner?.kind === 'map' ? keys : items);
    case 'values':
      return iterator(items);
    case 'entries':
      return iterator(heap.pair(node, keys, items));
    case 'filter':
    case 'slice':
    case 'toReversed':
    case 'toArray':
    case 'difference':
    case 'intersection':
      visit();
      return list(items);
    default:
      visit();
      callBack(second, []);
      return /^(split|match|exec)$/.test(name) ? list(NOTHING) : name === 'matchAll' ? iterator(NOTHING) : NOTHING;
  }
}

function fresh(heap: Heap, kind: Thing['kind'], node: Node): Things {
  return new Set([heap.make(kind, node)]);
}

function flattened(heap: Heap, things: Things): Things {
  return gather(things, (thing) => {
    const self = new Set([thing]);
    if (thing.kind === 'list') return heap.member(self, ANY);
    return thing.kind === 'data' ? union(self, heap.member(self, ANY)) : self;
  });
}

/** A call of a global function, such as `Object.assign` or `Map`, with or without `new`. */
export function callGlobal(call: LibraryCall, name: string): Things {
  const { heap, node, given, callBack } = call;
  const [first = NOTHING, second = NOTHING, third = NOTHING] = given;
  const source = node.arguments[0] ?? node;
  switch (name) {
    case 'Object.freeze':
    case 'Object.seal':
    case 'Object.preventExtensions':
    case 'Proxy':
      return first;
    case 'Object.assign':
      heap.change(first, source);
      for (const from of union(...given.slice(1)))
        for (const [key, things] of heap.membersOf(from)) for (const to of first) heap.write(to, key, things);
      return first;
    case 'Object.defineProperty':
    case 'Object.defineProperties':
    case 'Object.setPrototypeOf':
    case 'Reflect.defineProperty':
    case 'Reflect.deleteProperty':
    case 'Reflect.setPrototypeOf':
    case 'Reflect.set':
      heap.store(first, ANY, name === 'Reflect.set' ? third : heap.member(third, 'value'), source);
      return first;
    case 'Reflect.get':
      return heap.member(first, ANY);
    case 'Object.create': {
      const made = heap.make('object', node);
      heap.write(made, PROTOTYPE, first);
      return new Set([made]);
    }
    case 'Object.values':
      return heap.holding(node, heap.member(first, ANY));
    case 'Object.entries':
      return heap.holding(node, heap.pair(node, NOTHING, heap.member(first, ANY)));
    case 'Object.fromEntries':
      return heap.holding(node, heap.member(heap.items(first, source), '1'), 'object');
    case 'Object.groupBy':
    case 'Map.groupBy': {
      const items = heap.items(first, source);
      callBack(second, [items]);
      return heap.holding(node, heap.holding(node, items), name === 'Map.groupBy' ? 'map' : 'object');
    }
    case 'Array':
    case 'Array.of':
      return heap.holding(node, union(...given));
    case 'Array.from':
    case 'Set':
    case 'WeakSet': {
      const items = heap.items(first, source);
      return heap.holding(node, given.length > 1 ? callBack(second, [items]) : items);
    }
    case 'Map':
    case 'WeakMap': {
      const pairs = heap.items(first, source);
      heap.write(heap.make('map', node), MAP_KEYS, heap.member(pairs, '0'));
      return heap.holding(node, heap.member(pairs, '1'), 'map');
    }
    case 'Date':
      return fresh(heap, 'date', node);
    case 'RegExp': {
      const flags = node.arguments[1] && unwrapped(node.arguments[1]);
      const text = (flags?.type === 'Literal' && nameOf(flags)) || '';
      return new Set([heap.make(/[gy]/.test(text) ? 'pattern' : 'data', node, text)]);
    }
    case 'structuredClone':
      // A copy that is made while the files load is as shared as its original, and has the same form.
      return union(fresh(heap, 'data', node), heap.frame.loading && first);
    default:
      callBack(union(...given), []);
      if (name.startsWith('Temporal') || name.includes('.from')) return fresh(heap, 'foreign', node);
      if (name === 'Object.keys') return heap.holding(node, NOTHING);
      return name === 'JSON.parse' || node.type === 'NewExpression' ? fresh(heap, 'data', node) : NOTHING;
  }
}

/** A package is taken to call the functions that it is given, and to return something new or a wrapper of them. */
export function callPackage({ heap, node, given, callBack }: LibraryCall): Things {
  const all = union(...given);
  const functions = new Set([...all].filter(({ kind }) => kind === 'function'));
  callBack(functions, []);
  return union(fresh(heap, 'foreign', node), heap.frame.loading ? all : functions);
}
