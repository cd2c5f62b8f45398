// `client.ts` declares its own types, so that a front end needs no other generated file.
import { cached, childrenOf, type NamedShapes, reachableShapes, type Shape } from '../../runtime/spec-entry.js';
import { type Capability, type Command, exposedBy, type Query, type System } from '../model/model.js';
import { docComment } from '../print/encode.js';
import { type Files, MARKER, NO_LINT, paragraphs } from '../print/marker.js';
import { Names, pascalCase } from '../print/names.js';
import { declaredType, shapeType, type TypeStyle } from '../print/shape-type.js';
import { blockType, type Member, stringUnion, typeAlias } from '../print/type-layout.js';

type Group = 'Commands' | 'Queries';

interface CapabilityTypes {
  readonly groups: readonly Group[];
  readonly doc: string;
  readonly body: string;
}

const GROUPS: readonly Group[] = ['Commands', 'Queries'];
const FIXED_NAMES = [...GROUPS, 'Client', 'ClientOptions', 'CommandOutcome', 'QueryOutcome'];

const PREAMBLE = `// ${MARKER}
${NO_LINT}
import * as atlas from 'atlas-spec/client';

export type { ClientOptions } from 'atlas-spec/client';

export type Client = atlas.HttpClient<Commands, Queries>;
export type CommandOutcome<Type extends keyof Commands> = atlas.ClientOutcome<Commands[Type]>;
export type QueryOutcome<Type extends keyof Queries> = atlas.ClientOutcome<Queries[Type]>;

/** A client for this system's HTTP API. It retries a 503 or a lost connection, under one idempotency key. */
export function createClient(options: atlas.ClientOptions): Client {
  return atlas.httpClient<Commands, Queries>(options);
}`;

function hasDefault(shape: Shape): boolean {
  return childrenOf(shape).some((child) => child.default !== undefined || hasDefault(child));
}

/** The named shapes of one capability. One with a `$default` in it has a second type for inputs, which may omit it. */
class NamedTypes {
  readonly declarations: string[] = [];
  private readonly names = new Names(GROUPS);
  private readonly types = new Map<string, string>();

  constructor(private readonly named: NamedShapes) {}

  /** Declares the named shapes that `shapes` reach. */
  styleFor(side: TypeStyle['side'], shapes: readonly Shape[]): TypeStyle {
    const { named, types } = this;
    const reached = Object.entries(reachableShapes(shapes, named));
    const keys = new Map(
      reached.map(([name, shape]) => [name, side === 'writer' && this.differs(shape) ? `${name} input` : name]),
    );
    const keyOf = (name: string): string => keys.get(name) as string;
    const style: TypeStyle = { named, side, json: 'atlas.Json', nameOf: (name) => types.get(keyOf(name)) as string };
    const added = reached.filter(([name]) => !types.has(keyOf(name)));
    for (const [name] of added) types.set(keyOf(name), this.names.allocate(pascalCase(keyOf(name))));
    for (const [name, shape] of added)
      this.declarations.push(typeAlias(style.nameOf(name), declaredType(shape, style), shape.doc));
    return style;
  }

  private differs(shape: Shape): boolean {
    const reached = Object.values(reachableShapes([shape], this.named));
    return hasDefault(shape) || reached.some((inner) => inner.default !== undefined || hasDefault(inner));
  }
}

function typesOf(capability: Capability): CapabilityTypes {
  const { commands, queries } = exposedBy(capability);
  const handlers = { Commands: commands, Queries: queries };
  const all = [...commands, ...queries];
  const types = new NamedTypes(capability.named);
  const outputs = all.flatMap(({ output }) => output?.shape ?? []);
  const inputs = all.map(({ input }) => input.shape);
  const reader = types.styleFor('reader', outputs);
  const writer = types.styleFor('writer', inputs);
  const operation = ({ name, intent, input, output, rejects, live }: (Command & { live?: never }) | Query): Member => ({
    name,
    doc: intent,
    type: blockType([
      { name: 'input', type: shapeType(input.shape, writer) },
      { name: 'result', type: output ? shapeType(output.shape, reader) : 'undefined' },
      { name: 'code', type: stringUnion(rejects) },
      ...(live ? [{ name: 'live', type: 'true' }] : []),
    ]),
  });
  const groups = GROUPS.filter((group) => handlers[group].length > 0);
  const declarations = [
    ...types.declarations,
    ...groups.map((group) => typeAlias(group, blockType(handlers[group].map(operation)))),
  ];
  return { groups, doc: docComment(capability.intent), body: declarations.join('\n\n').replace(/^(?=.)/gm, '  ') };
}

const emitted = new WeakMap<Capability, CapabilityTypes>();

export function emitClient({ capabilities }: System): Files {
  const names = new Names(FIXED_NAMES);
  const namespaces = capabilities.flatMap((capability) => {
    const types = cached(emitted, capability, () => typesOf(capability));
    return types.groups.length > 0 ? [{ ...types, name: names.allocate(pascalCase(capability.name)) }] : [];
  });
  const whole = (group: Group): string => {
    const parts = namespaces.filter(({ groups }) => groups.includes(group)).map(({ name }) => `\n  & ${name}.${group}`);
    return typeAlias(
      group,
      parts.join('') || '{}',
      'By name: the `input`, the `result` and its own rejection `code`s.',
    );
  };
  const declared = namespaces.map(({ doc, name, body }) => `${doc}export declare namespace ${name} {\n${body}\n}`);
  return [['client.ts', paragraphs(PREAMBLE, GROUPS.map(whole), declared)]];
}
