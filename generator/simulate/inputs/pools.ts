import type { Actor } from '../../../runtime/spec-entry.js';
import { eachLeaf, type Leaf } from './leaves.js';
import type { Vocabulary } from './vocabulary.js';

/** Values that were seen together, as in one record or fact, and whose command led to them. */
export interface Sighting {
  readonly fields: ReadonlyMap<string, Leaf>;
  readonly actor: Actor | undefined;
}

export interface Seen {
  readonly value: Leaf;
  readonly among: Sighting;
}

/** The values that one run has met so far, by kind, oldest first. */
export class Pools {
  /** With repeats: those who have got something done. */
  readonly actors: Actor[] = [];
  private readonly byKind = new Map<string, Seen[]>();
  private latest: Sighting[] = [];
  private readonly all = new Set<Leaf>();

  constructor(private readonly vocabulary: Vocabulary) {}

  has(value: Leaf): boolean {
    return this.all.has(value);
  }

  /** Whether one of the last few sightings had a value of this kind. */
  isTopical(name: string): boolean {
    return this.latest.includes(this.like(name).at(-1)?.among as Sighting);
  }

  like(name: string): readonly Seen[] {
    return this.byKind.get(this.vocabulary.kindOf(name)) ?? [];
  }

  add(values: unknown, actor: Actor | undefined): void {
    const fields = new Map<string, Leaf>();
    const among = { fields, actor };
    this.latest = [...this.latest.slice(-2), among];
    eachLeaf(values, '', (name, value) => {
      const kind = this.vocabulary.kindOf(name);
      if (!fields.has(name)) fields.set(name, value);
      this.all.add(value);
      if (!this.byKind.get(kind)?.push({ value, among })) this.byKind.set(kind, [{ value, among }]);
    });
  }
}
