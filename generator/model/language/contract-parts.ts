// The forms that values take in a contract. Each part both writes a value and reads it back, so the two cannot differ.
import type { Access, Json, ScopedShape } from '../../../runtime/spec-entry.js';
import type { Span } from '../../diagnostics/diagnostic.js';
import { entryOf, type MapNode, toJson, type YamlNode } from '../../load/nodes.js';
import type { SchemaStyle } from '../../print/json-schema.js';

export type Table<T> = ReadonlyMap<string, T>;

/** A `Map` is written one entry a line, as is a list that holds one. Everything else stays on its line. */
export type Yaml = Json | ReadonlyMap<string, Yaml> | readonly Yaml[];

/** What differs between `contract.yaml` and the output of `atlas schema`. */
export interface Format {
  /** Whether an empty list or table is written, or left out. */
  readonly keepsEmpty: boolean;
  shape(scoped: ScopedShape, style: SchemaStyle): Yaml;
  compact(mapping: Map<string, Yaml>): Yaml;
}

export type ShapeReader = (node: YamlNode) => ScopedShape;

export interface Part<T> {
  write(value: T, format: Format): Yaml;
  read(node: YamlNode, readShape: ShapeReader): T;
  /** Set where the key may be left out: what it then stands for. */
  readonly absent?: { readonly value: T };
}

/** Ends the reading of a contract. */
export class Damage {
  constructor(
    readonly at: Span,
    readonly message: string,
  ) {}
}

function expected(node: YamlNode, what: string): never {
  throw new Damage(node.at, `Expected ${what}.`);
}

function mapping(node: YamlNode): MapNode {
  return node.kind === 'map' ? node : expected(node, 'a mapping');
}

function scalar<T extends Json>(type: 'string' | 'number' | 'boolean'): Part<T> {
  return {
    write: (value) => value,
    read: (node) =>
      node.kind === 'scalar' && typeof node.value === type ? (node.value as T) : expected(node, `a ${type}`),
  };
}

export const text = scalar<string>('string');
export const number = scalar<number>('number');
export const flag = scalar<boolean>('boolean');
export const json: Part<Json> = { write: (value) => value, read: toJson };

function shape(side: SchemaStyle['side'], surplus: SchemaStyle['surplus']): Part<ScopedShape> {
  return {
    write: (scoped, format) => format.shape(scoped, { side, surplus }),
    read: (node, readShape) => readShape(node),
  };
}

/** Who provides a value and who relies on it decides how JSON Schema describes its shape. */
export const sentShape = shape('writer', 'refuse');
export const storedShape = shape('reader', 'refuse');
export const receivedShape = shape('reader', 'drop');

export function optional<T>(part: Part<T>): Part<T | undefined> {
  return { ...part, absent: { value: undefined } } as Part<T | undefined>;
}

export function list<T>(item: Part<T>): Part<readonly T[]> {
  return {
    write: (values, format) => values.map((value) => item.write(value, format)),
    read: (node, readShape) =>
      node.kind === 'list' ? node.items.map((it) => item.read(it, readShape)) : expected(node, 'a list'),
    absent: { value: [] },
  };
}

export const names = list(text);

export function table<T>(entry: Part<T>): Part<Table<T>> {
  return {
    write: (values, format) => new Map([...values].map(([name, value]) => [name, entry.write(value, format)])),
    read: (node, readShape) =>
      new Map(mapping(node).entries.map(({ key, value }) => [key, entry.read(value, readShape)])),
    absent: { value: new Map() },
  };
}

export const access: Part<Access> = {
  write: (value) => value,
  read(node, readShape) {
    const word = toJson(node);
    if (word === 'public' || word === 'guest' || word === 'user' || word === 'internal') return word;
    const roles = entryOf(node, 'roles')?.value ?? expected(node, 'public, guest, user, internal or { roles: […] }');
    return { roles: names.read(roles, readShape) };
  },
};

export type Places = Readonly<Record<string, { readonly contract: Part<unknown> | null }>>;

export type ValueOf<P> = P extends Part<infer T> ? T : never;

/** What a contract holds for a table of keys. An optional key is there as undefined, so that none can be forgotten. */
export type Contracted<Keys extends Places> = {
  readonly [Name in keyof Keys as Keys[Name]['contract'] extends null ? never : Name]: ValueOf<Keys[Name]['contract']>;
};

export interface Block<T> extends Part<T> {
  write(value: T, format: Format): Map<string, Yaml>;
}

function isEmpty(value: unknown): boolean {
  return (Array.isArray(value) && value.length === 0) || (value instanceof Map && value.size === 0);
}

/** A mapping with those of `keys` that have a place in the contract, in their order. */
export function block<Keys extends Places>(keys: Keys): Block<Contracted<Keys>> {
  const parts = Object.entries(keys).flatMap(([name, { contract }]) => (contract ? [[name, contract] as const] : []));
  return {
    write(value: Readonly<Record<string, unknown>>, format) {
      const given = parts.filter(([key]) => value[key] !== undefined && (format.keepsEmpty || !isEmpty(value[key])));
      return new Map(given.map(([key, part]) => [key, part.write(value[key], format)]));
    },
    read(node, readShape) {
      // Passing over a key that a later version added could hide a breaking change.
      const stray = mapping(node).entries.find(({ key }) => !parts.some(([known]) => known === key));
      if (stray) throw new Damage(stray.at, `The key \`${stray.key}\` is unknown; a newer Atlas may have written it.`);
      const entries = parts.map(([key, part]) => {
        const given = entryOf(node, key)?.value;
        return [key, given ? part.read(given, readShape) : (part.absent ?? expected(node, `the key \`${key}\``)).value];
      });
      return Object.fromEntries(entries);
    },
  };
}

/** A block that is written on one line where it fits. */
export function compact<T>(part: Block<T>): Part<T> {
  return { ...part, write: (value, format) => format.compact(part.write(value, format)) };
}
