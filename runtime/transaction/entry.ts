import type { Ref, Stored } from '../stores/store.js';
import type { Table } from '../stores/table.js';

/** One record or row, as a transaction found it and as it will leave it. */
export class Entry<Value = unknown> implements Ref {
  /** It goes from `unknown` to `wanted`, and with the next load to `absent` or the stored record. */
  found: 'unknown' | 'wanted' | 'absent' | Stored<Value> = 'unknown';
  change: 'none' | 'remove' | { readonly write: Value } = 'none';
  /** Whether the commit holds only if the record is still as it was found. That is always so for a changed one. */
  checked = false;
  /** Set when the commit is to give it a new version, whatever it holds: the value for an absent one. */
  touch: Value | undefined;
  /** Whether its owner has read the stored value without meeting an unknown field, and so may overwrite it. */
  readable = false;
  private hasValue = true;

  constructor(
    readonly table: Table<Value>,
    /** As it is stored, with its tenant. */
    readonly key: string,
  ) {}

  get isLoaded(): boolean {
    return this.found !== 'unknown' && this.found !== 'wanted';
  }

  get isChanged(): boolean {
    return this.change !== 'none';
  }

  /** What was found; undefined if it is absent. */
  get stored(): Stored<Value> | undefined {
    if (typeof this.found === 'object') return this.found;
    if (this.found === 'absent') return undefined;
    throw new Error(`A record of ${this.table.name} was used before it was loaded.`);
  }

  /** Keeps only the version of a record that has been changed. */
  dropValue(): void {
    const { key, version, shapeVersion } = this.stored as Stored;
    this.found = { key, version, shapeVersion, value: undefined as Value };
    this.hasValue = false;
    this.readable = true;
  }

  forgetChange(): void {
    this.change = 'none';
    this.touch = undefined;
    if (!this.hasValue) [this.found, this.hasValue, this.readable, this.checked] = ['unknown', true, false, false];
  }

  /** What the transaction will leave; undefined for no record. */
  get value(): Value | undefined {
    if (this.change === 'none') return this.stored?.value;
    return this.change === 'remove' ? undefined : this.change.write;
  }
}
