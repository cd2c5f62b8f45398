import { type Actor, cached } from '../../../runtime/spec-entry.js';
import type { FieldKinds } from './field-kinds.js';
import { eachLeaf, type Leaf } from './leaves.js';

/** Values that were seen together, as in one record or fact, with the actor whose command led to them. */
export interface ValueGroup {
  readonly fields: ReadonlyMap<string, Leaf>;
  readonly actor: Actor | undefined;
}

export interface SeenValue {
  readonly value: Leaf;
  readonly group: ValueGroup;
}

/** The values that one run has met so far, by kind, oldest first. */
export class Pools {
  /** The actor of each accepted command, so a busy actor is listed many times. */
  readonly actors: Actor[] = [];
  private readonly byKind = new Map<string, SeenValue[]>();
  private latest: ValueGroup[] = [];
  private readonly all = new Set<Leaf>();

  constructor(private readonly fieldKinds: FieldKinds) {}

  has(value: Leaf): boolean {
    return this.all.has(value);
  }

  /** Whether one of the last few groups had a value of this field's kind. */
  wasJustSeen(name: string): boolean {
    return this.latest.includes(this.like(name).at(-1)?.group as ValueGroup);
  }

  like(name: string): readonly SeenValue[] {
    return this.byKind.get(this.fieldKinds.kindOf(name)) ?? [];
  }

  add(values: unknown, actor: Actor | undefined): void {
    const fields = new Map<string, Leaf>();
    const group = { fields, actor };
    this.latest = [...this.latest.slice(-2), group];
    eachLeaf(values, '', (name, value) => {
      if (!fields.has(name)) fields.set(name, value);
      this.all.add(value);
      cached(this.byKind, this.fieldKinds.kindOf(name), () => []).push({ value, group });
    });
  }
}
