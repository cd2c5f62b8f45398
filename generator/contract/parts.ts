// Each part knows how to write a value and how to read it back, so that the two cannot drift apart.
import type { Access, Json, ScopedShape } from '../../runtime/spec-entry.js';
import type { Span } from '../diagnostics/diagnostic.js';
import { entryOf, type MapNode, toJson, type YamlNode } from '../load/nodes.js';
import type { SchemaStyle } from '../print/json-schema.js';
import type { Table } from './contract.js';
import type { Yaml } from './yaml.js';

export interface Pen {
  /** Whether an empty list or table is written, or left out. */
  readonly keepsEmpty: boolean;
  shape(scoped: ScopedShape, style: SchemaStyle): Yaml;
}

export type ShapeReader = (node: YamlNode) => ScopedShape;

export interface Part<T> {
  write(value: T, pen: Pen): Yaml;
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

export function shape(side: SchemaStyle['side'], surplus: SchemaStyle['surplus']): Part<ScopedShape> {
  return { write: (scoped, pen) => pen.shape(scoped, { side, surplus }), read: (node, readShape) => readShape(node) };
}

export function optional<T>(part: Part<T>): Part<T | undefined> {
  return { ...part, absent: { value: undefined } } as Part<T | undefined>;
}

export function list<T>(item: Part<T>): Part<readonly T[]> {
  return {
    write: (values, pen) => values.map((value) => item.write(value, pen)),
    read: (node, readShape) =>
      node.kind === 'list' ? node.items.map((it) => item.read(it, readShape)) : expected(node, 'a list'),
    absent: { value: [] },
  };
}

export function table<T>(entry: Part<T>): Part<Table<T>> {
  return {
    write: (values, pen) => new Map([...values].map(([name, value]) => [name, entry.write(value, pen)])),
    read: (node, readShape) =>
      new Map(mapping(node).entries.map(({ key, value }) => [key, entry.read(value, readShape)])),
    absent: { value: new Map() },
  };
}

export const access: Part<Access> = {
  write: (value) => value,
  read(node, readShape) {
    const word = toJson(node);
    if (word === 'public' || word === 'user' || word === 'internal') return word;
    const roles = entryOf(node, 'roles')?.value ?? expected(node, 'public, user, internal or { roles: […] }');
    return { roles: list(text).read(roles, readShape) };
  },
};

export type Parts<T> = { readonly [Key in keyof Required<T>]: Part<T[Key]> };

export interface Block<T> extends Part<T> {
  write(value: T, pen: Pen): Map<string, Yaml>;
}

function isEmpty(value: unknown): boolean {
  return (Array.isArray(value) && value.length === 0) || (value instanceof Map && value.size === 0);
}

/** A mapping with fixed keys, written in the order of `parts`. */
export function block<T>(parts: Parts<T>): Block<T> {
  const keys = Object.keys(parts) as (keyof T & string)[];
  return {
    write(value, pen) {
      const given = keys.filter((key) => value[key] !== undefined && (pen.keepsEmpty || !isEmpty(value[key])));
      return new Map(given.map((key) => [key, parts[key].write(value[key], pen)]));
    },
    read(node, readShape) {
      // Passing over a key that a later version added could hide a breaking change.
      const stray = mapping(node).entries.find(({ key }) => !Object.hasOwn(parts, key));
      if (stray) throw new Damage(stray.at, `The key \`${stray.key}\` is unknown; a newer Atlas may have written it.`);
      const entries = keys.map((key) => {
        const [part, given] = [parts[key], entryOf(node, key)?.value];
        if (given) return [key, part.read(given, readShape)];
        return [key, (part.absent ?? expected(node, `the key \`${key}\``)).value];
      });
      return Object.fromEntries(entries);
    },
  };
}
