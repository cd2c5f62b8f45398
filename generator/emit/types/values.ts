// The types of values: named shapes, slots and the actor.
import {
  cached,
  childrenOf,
  groupBy,
  type NamedShapes,
  resolve,
  type ScopedShape,
  type Shape,
} from '../../../runtime/spec-entry.js';
import type { Names } from '../../print/names.js';
import { declaredType, fieldMember, shapeType, type TypeStyle } from '../../print/shape-type.js';
import { blockType, type Member, typeAlias } from '../../print/type-layout.js';
import type { Slot } from '../slots.js';

const OPEN: Member = {
  name: '$open',
  type: 'never',
  optional: true,
  doc: 'A caller may add fields, which are dropped. A handler may not.',
};

function partsOf(shape: Shape): Shape[] {
  return [shape, ...childrenOf(shape).flatMap(partsOf)];
}

function changesOnWrite(shape: Shape): boolean {
  return shape.default !== undefined || (shape.kind === 'object' && shape.open === true);
}

/** The named shapes that reach a default or an open object, directly or through others. */
function shapesWithDrafts(named: NamedShapes, names: readonly string[]): Set<string> {
  const parts = names.flatMap((owner) => partsOf(named[owner] as Shape).map((part) => ({ owner, part })));
  const mentions = groupBy(parts, ({ part }) => part.kind === 'ref' && part.name);
  const found = new Set(parts.filter(({ part }) => changesOnWrite(part)).map(({ owner }) => owner));
  for (const name of found) for (const { owner } of mentions.get(name) ?? []) found.add(owner);
  return found;
}

/**
 * Declares each shape as readers find it. Where a writer may give something else, because of a `$default` or an
 * `$open` object, a second type ending in `Draft` says what.
 */
export class ValueTypes {
  private readonly reader: TypeStyle;
  private readonly writer: TypeStyle;
  private readonly withDraft: ReadonlySet<string>;
  private readonly shapeDrafts = new Map<string, string>();
  private readonly slotDrafts = new Map<Slot, string>();

  constructor(
    private readonly named: NamedShapes,
    private readonly shapeNames: ReadonlyMap<string, string>,
    private readonly names: Names,
  ) {
    this.withDraft = shapesWithDrafts(named, [...shapeNames.keys()]);
    for (const [name, type] of shapeNames) {
      if (this.withDraft.has(name)) this.shapeDrafts.set(name, names.allocate(`${type}Draft`));
    }
    const nameOf = (name: string): string => shapeNames.get(name) ?? name;
    this.reader = { named, side: 'reader', json: 'atlas.Json', nameOf };
    const draftOf = (name: string): string => this.shapeDrafts.get(name) ?? nameOf(name);
    this.writer = { ...this.reader, side: 'writer', nameOf: draftOf, openMembers: [OPEN] };
  }

  /** The type that a writer of the slot gives. Call this before declaring, which covers only the drafts that were asked for. */
  written(slot: Slot): string {
    const { name, shape } = slot;
    if (this.needsDraft(shape) && !this.slotDrafts.has(slot))
      this.slotDrafts.set(slot, this.names.allocate(`${name}Draft`));
    return shape.kind === 'ref' && !shape.nullable
      ? this.draftOfNamed(shape.name)
      : (this.slotDrafts.get(slot) ?? name);
  }

  /** A named shape that is written whole has a draft from the start, so that its first `$default` renames nothing. */
  private draftOfNamed(name: string): string {
    return cached(this.shapeDrafts, name, () => this.names.allocate(`${this.reader.nameOf(name)}Draft`));
  }

  declareSlot(slot: Slot): string {
    return this.declare(slot.name, this.slotDrafts.get(slot), slot.shape, slot.doc);
  }

  declareNamedShapes(): string[] {
    return [...this.shapeNames].map(([name, type]) => {
      const shape = this.named[name] as Shape;
      return this.declare(type, this.shapeDrafts.get(name), shape, shape.doc);
    });
  }

  declareActor(extra: ScopedShape | undefined): string {
    const shape = extra && resolve(extra.shape, extra.named);
    const fields = shape?.kind === 'object' ? shape.fields : [];
    const members = [
      { name: 'id', type: 'string' },
      { name: 'roles', type: 'readonly string[]' },
      ...fields.map((field) => ({ ...fieldMember(field, this.reader), optional: true })),
    ];
    return typeAlias('Actor', blockType(members), 'Who asks: a signed-in caller, or SYSTEM.');
  }

  private declare(name: string, draft: string | undefined, shape: Shape, doc: string | undefined): string {
    const read = typeAlias(name, declaredType(shape, this.reader), doc);
    return draft ? `${read}\n${typeAlias(draft, this.draftType(name, shape))}` : read;
  }

  /** For an object, only the fields that a writer gives differently are spelled out again. */
  private draftType(name: string, shape: Shape): string {
    if (!this.needsDraft(shape)) return name;
    if (shape.kind !== 'object' || shape.nullable) return declaredType(shape, this.writer);
    const fields = shape.fields.filter((field) => this.needsDraft(field.shape));
    return `atlas.Draft<${name}, ${shapeType({ ...shape, fields }, this.writer)}>`;
  }

  private needsDraft(shape: Shape): boolean {
    return partsOf(shape).some(
      (part) => changesOnWrite(part) || (part.kind === 'ref' && this.withDraft.has(part.name)),
    );
  }
}
