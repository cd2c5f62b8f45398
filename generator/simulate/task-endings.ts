// A task never runs here, so what it may send when it is done is read off its code.
import type { Scalar, ScopedShape } from '../../runtime/spec-entry.js';
import {
  type Call,
  descendants,
  isFunction,
  memberName,
  type Node,
  nameOf,
  parse,
  unwrapped,
} from '../check/modules/syntax.js';
import type { SourceFile } from '../diagnostics/diagnostic.js';
import type { Capability, Task } from '../model/model.js';
import { type CopiedPath, copiedBy } from './task-copies.js';

export interface Sending {
  readonly type: string;
  readonly payload: ScopedShape;
  /** For each field that the code spells out: its constant, or the name of what it is copied from. */
  readonly fields: ReadonlyMap<string, { readonly constant: Scalar } | { readonly copies: string }>;
  /** The parts of the task's state that the code puts in a field or, with no `field`, spreads over the payload. */
  readonly copied: readonly { readonly field?: string | undefined; readonly path: CopiedPath }[];
}

/** The commands of one `t.done`. */
export type Ending = readonly Sending[];

const MOST_ENDINGS = 16;

function isCallOf(method: string, node: Node): node is Node & Call {
  return (
    node.type === 'CallExpression' && node.callee.type === 'MemberExpression' && memberName(node.callee) === method
  );
}

function fieldsIn(argument: Node | undefined): Sending['fields'] {
  const fields = new Map<string, { constant: Scalar } | { copies: string }>();
  const object = argument && unwrapped(argument);
  for (const property of object?.type === 'ObjectExpression' ? object.properties : []) {
    const name = property.type === 'Property' && !property.computed ? nameOf(property.key) : undefined;
    if (property.type !== 'Property' || name === undefined) continue;
    const value = unwrapped(property.value);
    const copies = value.type === 'MemberExpression' ? memberName(value) : nameOf(value);
    if (value.type === 'Literal') fields.set(name, { constant: value.value as Scalar });
    else if (copies !== undefined) fields.set(name, { copies });
  }
  return fields;
}

function copiedInto(argument: Node | undefined, definition: Node | undefined): Sending['copied'] {
  if (!argument || !definition) return [];
  const payload = unwrapped(argument);
  const isPayload = (node: Node): boolean =>
    node.type === 'VariableDeclarator' && payload.type === 'Identifier' && nameOf(node.id) === payload.name;
  const declared = descendants(definition).find(isPayload);
  const object = declared?.type === 'VariableDeclarator' && declared.init ? unwrapped(declared.init) : payload;
  return (object.type === 'ObjectExpression' ? object.properties : [object]).flatMap((part) =>
    part.type === 'Property'
      ? copiedBy(part.value, definition).map((path) => ({ field: nameOf(part.key), path }))
      : copiedBy(part, definition).map((path) => ({ path })),
  );
}

class TaskCode {
  constructor(
    private readonly capability: Capability,
    private readonly task: Task,
  ) {}

  sending(type: string | undefined, argument?: Node, definition?: Node): Sending[] {
    const sent = this.capability.sends.find(({ name }) => name === type && this.task.sends.includes(name));
    return sent
      ? [
          {
            type: sent.name,
            payload: sent.payload,
            fields: fieldsIn(argument),
            copied: copiedInto(argument, definition),
          },
        ]
      : [];
  }

  /** One ending for each `t.done`, and one for each `t.send` that is built elsewhere in the function. */
  endingsIn(body: Node): Ending[] {
    const isDone = (node: Node): boolean => isCallOf('done', node);
    const loose = descendants(body, (node) => !isDone(node)).filter((node) => isCallOf('send', node));
    return [...descendants(body).filter(isDone), ...loose].flatMap((node) => this.alternatives(node, body));
  }

  private alternatives(node: Node, body: Node): Ending[] {
    if (isCallOf('send', node)) {
      const [type, payload] = node.arguments;
      const names = type ? descendants(type).filter((part) => part.type === 'Literal') : [];
      return [[], ...names.map((name) => this.sending(nameOf(name), payload, body))].filter(
        (ending, _, all) => ending.length > 0 || all.length === 1,
      );
    }
    if (node.type === 'ConditionalExpression')
      return [node.consequent, node.alternate].flatMap((part) => this.alternatives(part, body));
    const children = descendants(node, (child) => child.start >= node.start).filter(({ parent }) => parent === node);
    return children.reduce<Ending[]>(
      (endings, child) => {
        const more = this.alternatives(child, body);
        return endings
          .flatMap((ending) => (more.length > 0 ? more : [[]]).map((rest) => [...ending, ...rest]))
          .slice(0, MOST_ENDINGS);
      },
      [[]],
    );
  }
}

/** A method, property, function or constant that has the task's name. */
function definitionsOf(name: string, nodes: readonly Node[]): Node[] {
  return nodes.filter((node) => {
    const label =
      node.type === 'Property' ? node.key : (isFunction(node) || node.type === 'VariableDeclarator') && node.id;
    return label && nameOf(label) === name;
  });
}

/**
 * Gives each task at least one ending. One that sends nothing counts only if there is no other, because it usually
 * handles a state with nothing to do. If a task may send a command that no code is seen to send, a helper function is
 * assumed to send it.
 */
export function taskEndings(capability: Capability, module: SourceFile | undefined): Map<string, Ending[]> {
  const { tasks, commands, reactions, sends } = capability;
  const nodes = module ? parse(module).nodes : [];
  const read = tasks.map((task) => {
    const code = new TaskCode(capability, task);
    const endings = definitionsOf(task.name, nodes).flatMap((body) => code.endingsIn(body));
    return { task, code, endings: endings.filter((ending) => ending.length > 0) };
  });
  const typesIn = (endings: readonly Ending[]): string[] => endings.flat().map(({ type }) => type);
  const claimed = new Set([
    ...[...commands, ...reactions].flatMap((handler) => [...handler.sends, ...handler.schedules]),
    ...read.flatMap(({ task, endings }) => [task.onFailure, ...typesIn(endings)]),
  ]);
  return new Map(
    read.map(({ task, code, endings }) => {
      const hasOwnList = task.sends.length < sends.length;
      const unseen = task.sends.filter((type) => (hasOwnList ? !typesIn(endings).includes(type) : !claimed.has(type)));
      const all = [...endings, ...unseen.map((type) => code.sending(type))];
      return [task.name, all.length > 0 ? all : [[]]];
    }),
  );
}
