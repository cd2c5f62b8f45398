// YAML with its aliases and merges resolved, and every position kept.
import { type Fields, type Json, put, type Scalar } from '../../runtime/spec-entry.js';
import type { Span } from '../diagnostics/diagnostic.js';

export interface ScalarNode {
  readonly kind: 'scalar';
  readonly at: Span;
  readonly value: Scalar;
  /** As written, where `value` may be what YAML made of it. */
  readonly text: string;
}

export interface ListNode {
  readonly kind: 'list';
  readonly at: Span;
  readonly items: readonly YamlNode[];
}

export interface Entry {
  /** As written: `007:` has the key "007". */
  readonly key: string;
  /** The span of the key. */
  readonly at: Span;
  readonly value: YamlNode;
  readonly merged?: boolean;
}

export interface MapNode {
  readonly kind: 'map';
  readonly at: Span;
  readonly entries: readonly Entry[];
}

/** Stands for a value whose mistake has been reported. Readers pass over it in silence. */
export interface BrokenNode {
  readonly kind: 'broken';
  readonly at: Span;
}

export type YamlNode = ScalarNode | ListNode | MapNode | BrokenNode;

export interface Named {
  readonly name: string;
  readonly at: Span;
}

export function entryOf(node: YamlNode | undefined, key: string): Entry | undefined {
  return node?.kind === 'map' ? node.entries.find((entry) => entry.key === key) : undefined;
}

/** The node's value if it is a string. */
export function textOf(node: YamlNode | undefined): string | undefined {
  return node?.kind === 'scalar' && typeof node.value === 'string' ? node.value : undefined;
}

export function isNull(node: YamlNode | undefined): boolean {
  return node?.kind === 'scalar' && node.value === null;
}

/** Whether a reader of this kind understands it. Left out or left empty, it has no entries. */
export function readsAs(node: YamlNode | undefined, kind: 'map' | 'list'): boolean {
  return !node || node.kind === kind || isNull(node);
}

/** Whether it is left empty, or is `{}` or `[]`, where a node of this kind is wanted. */
export function isEmpty(node: YamlNode | undefined, kind: 'map' | 'list'): boolean {
  if (node?.kind !== kind) return isNull(node);
  return (node.kind === 'map' ? node.entries : node.items).length === 0;
}

/** Where a mistake of the whole node is shown: at its first key that was not merged in. */
export function placeOf(node: YamlNode): Span {
  return (node.kind === 'map' && node.entries.find(({ merged }) => !merged)?.at) || node.at;
}

export function sourceOf({ file, start, end }: Span): string {
  return file.text.slice(start, end);
}

/** The span of `length` characters at `offset` in a one-line string, or else of the whole node. */
export function within({ at, text }: ScalarNode, offset: number, length: number): Span {
  const found = sourceOf(at).indexOf(text);
  if (found < 0 || length === 0) return at;
  return { file: at.file, start: at.start + found + offset, end: at.start + found + offset + length };
}

export function toJson(node: YamlNode): Json {
  if (node.kind === 'scalar') return node.value;
  if (node.kind === 'list') return node.items.map(toJson);
  if (node.kind === 'broken') return null;
  const result: Fields = {};
  for (const { key, value } of node.entries) put(result, key, toJson(value));
  return result as Json;
}
