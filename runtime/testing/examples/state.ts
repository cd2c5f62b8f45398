import type { Source } from '../../decide/reads.js';
import { isMany } from '../../spec/reads.js';
import type { Capability, PageRead, Read, RecordRead, RowRead } from '../../spec/registry.js';
import { type Fields, isObject, own } from '../../support/objects.js';
import { listed, shown } from '../expect/match.js';
import { itemShape } from '../leaks/parts.js';
import { givenValue, ImpossibleExample } from './example.js';

interface GivenPage {
  readonly items?: readonly unknown[];
  readonly keys?: readonly string[];
  readonly next?: string | null;
  readonly count?: number;
}

/** Serves a handler's reads from an example's `state`, in place of a store. */
export class ExampleState implements Source {
  private readonly asked = new Map<RecordRead | RowRead, Set<string>>();
  /** The reads that asked for a key and found nothing. */
  readonly missed = new Set<string>();

  constructor(
    private readonly capability: Capability,
    private readonly given: Readonly<Fields>,
  ) {}

  keyed(read: RecordRead | RowRead, key: string): unknown {
    this.asked.set(read, (this.asked.get(read) ?? new Set<string>()).add(key));
    const given = own(this.given, read.name);
    const value = (isMany(read.key) && isObject(given) ? own(given, key) : given) ?? null;
    if (value !== null) return this.open(read, value);
    this.missed.add(isMany(read.key) ? `${read.name}[${shown(key)}]` : read.name);
    return null;
  }

  page(read: PageRead): unknown {
    const {
      items = [],
      keys = [],
      next = null,
      count = items.length,
    } = (own(this.given, read.name) ?? {}) as GivenPage;
    return {
      items: items.map((item) => this.open(read, item)),
      next,
      ...('collection' in read.source && { keys: [...keys] }),
      ...(read.count && { count }),
    };
  }

  /** A record that no read asks for would be ignored, and the example would not test what it seems to test. */
  refuseUnasked(reads: readonly Read[]): void {
    for (const read of reads) {
      const given = own(this.given, read.name) ?? null;
      if (read.kind === 'page' || given === null) continue;
      const asked = this.asked.get(read) ?? new Set<string>();
      if (!isMany(read.key)) {
        if (asked.size > 0) continue;
        throw new ImpossibleExample(
          `state.${read.name} gives a record, but the read's key is null, so it reads nothing`,
        );
      }
      const [unasked] = Object.entries(given as Fields).find(([key, value]) => value !== null && !asked.has(key)) ?? [];
      if (unasked === undefined) continue;
      const keys = listed([...asked].map(shown));
      throw new ImpossibleExample(
        `state.${read.name} has a record under ${shown(unasked)}, but the read asks for ${keys}`,
      );
    }
  }

  private open(read: Read, given: unknown): unknown {
    const shape = itemShape(this.capability, read);
    if (!shape) throw new ImpossibleExample(`the read ${read.name} has no shape; run \`atlas generate\``);
    return givenValue(`state.${read.name}`, shape, given);
  }
}
