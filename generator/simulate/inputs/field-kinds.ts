// Which fields hold the same kind of thing, such as `memberId`, an actor's id and the keys of `members`.
import {
  cached,
  canonicalInstant,
  formats,
  isObject,
  type KeySpec,
  type Path,
  pathsOfKey,
} from '../../../runtime/spec-entry.js';
import type { Read } from '../../model/model.js';
import { eachLeaf, type Leaf } from './leaves.js';

/** An actor's id and a collection's key are not fields, so they get names that no field can have. */
export const ACTOR_ID = '(actor)';
export const keyName = (collection: string): string => `(key of ${collection})`;

const ID_NAME = /(?:^(?:id|ref|reference|key|token)|[a-z_](?:Id|ID|_id|Ref|Reference|Key|Token|Number))s?$/;

/** Whether a path in such a key gives the whole key. A part of a key is an id too, but of another kind. */
const IS_WHOLE_KEY: Record<KeySpec['kind'], boolean> = { one: true, many: true, parts: false, const: false, fn: false };

function nameAt(path: Path): string {
  return ['actor.id', 'meta.by'].includes(path.join('.'))
    ? ACTOR_ID
    : (path.findLast((step) => step !== '*') as string);
}

/** Two names are of one kind if a read uses one as the other's key, or if examples give both the same text. */
export class FieldKinds {
  private readonly parents = new Map<string, string>();
  private readonly byName = new Map<string, Leaf[]>();
  private readonly firstNames = new Map<string, string>();
  private readonly keys = new Set([ACTOR_ID]);
  private readonly kinds = new Map<string, { readonly texts: Leaf[]; readonly isId: boolean }>();

  /** A kind is identified by one of its field names. */
  kindOf(name: string): string {
    const parent = this.parents.get(name);
    return parent === undefined ? name : this.kindOf(parent);
  }

  /** The values that examples give to this very name. */
  samplesOf(name: string): readonly Leaf[] {
    return this.byName.get(name) ?? [];
  }

  /** The answer is cached, so call this only after everything has been learnt. */
  about(name: string): { readonly texts: readonly Leaf[]; readonly isId: boolean } {
    return cached(this.kinds, name, () => {
      const alike = (other: string): boolean => this.kindOf(other) === this.kindOf(name);
      const names = [name, ...[...this.byName.keys()].filter(alike)];
      const texts = [...new Set(names.flatMap((each) => this.samplesOf(each)))];
      return { texts, isId: ID_NAME.test(name) || [...this.keys].some(alike) };
    });
  }

  learnValues(value: unknown, name = ''): void {
    eachLeaf(value, name, (field, leaf) => {
      const known = this.byName.get(field) ?? [];
      if (!known.includes(leaf)) this.byName.set(field, [...known, leaf]);
      if (typeof leaf !== 'string' || canonicalInstant(leaf) || formats.date(leaf) || formats.time(leaf)) return;
      this.join(field, this.firstNames.get(leaf) ?? field);
      this.firstNames.set(leaf, field);
    });
  }

  /** Learns the record keys that an example's `expect` spells out. */
  learnKeys(expect: unknown): void {
    if (!isObject(expect)) return;
    const names = [expect.writes, expect.removes, Object.keys(expect.records ?? {})].flat();
    for (const name of names.filter((each) => typeof each === 'string')) {
      const [collection = '', key] = name.split(/\/(.*)/s);
      this.keys.add(keyName(collection));
      this.learnValues(key, keyName(collection));
    }
  }

  learnRead(read: Read): void {
    switch (read.kind) {
      case 'record':
        this.learnKeySpec(keyName(read.collection), read.key);
        break;
      case 'unique':
        for (const [field, to] of Object.entries(read.by)) if ('path' in to) this.join(field, nameAt(to.path));
        break;
      case 'row':
        this.learnKeySpec(keyName(read.view), read.key);
        break;
      case 'page':
        if (read.after) this.join(nameAt(read.after), 'next');
        for (const { field, to } of read.where)
          if ('path' in to && to.path[0] !== 'now') this.join(field, nameAt(to.path));
        break;
      case 'sql':
        break;
      default:
        read satisfies never;
    }
  }

  private learnKeySpec(name: string, key: KeySpec): void {
    this.keys.add(name);
    for (const field of pathsOfKey(key).map(nameAt)) {
      if (IS_WHOLE_KEY[key.kind]) this.join(field, name);
      else this.keys.add(field);
    }
  }

  private join(a: string, b: string): void {
    const [first, second] = [this.kindOf(a), this.kindOf(b)];
    if (first !== second) this.parents.set(second, first);
  }
}
