// The types of reads, projections, upgrades and invariants, which generated files fill in.
import type { Meta } from '../spec/registry.js';
import type { BuiltFrom } from './value-types.js';

export interface RowPage<Item> {
  readonly items: Item[];
  /** The `after` of the next page; null on the last. */
  readonly next: string | null;
}

export interface RecordPage<Item> extends RowPage<Item> {
  /** The key of each item. */
  readonly keys: string[];
}

/** What a SQL read gives. */
export interface SqlRows<Item> {
  readonly items: Item[];
  /** Whether the read's `limit` cut rows off. */
  readonly more: boolean;
}

/** A record that was read `by` a unique value. `$key` is its key, and is left out when the record is written. */
export type Keyed<Item> = Item & { readonly $key: string };

export type Counted<Page> = Page & { readonly count: number };

/** A null key reads nothing. */
export type OneKey = string | number | null | undefined;
export type ManyKeys = readonly OneKey[] | null | undefined;

/** What a function gives to a page's filter. With null, no row matches. */
export type FilterValue<Value> = Value | null | undefined;
export type FilterValues<Value> = readonly FilterValue<Value>[] | null | undefined;

export interface KeyContext<State, Reads extends keyof State, Actor> {
  readonly actor: Actor;
  /** The reads declared above this one. */
  readonly state: Pick<State, Reads>;
  readonly now: string;
  readonly meta: Meta;
}

export interface ProjectionContext<Fact, Row> {
  readonly fact: Fact;
  /** Null when there is no row yet. */
  readonly row: Row | null;
  /** The fact's time, as an instant. */
  readonly at: string;
  readonly meta: Meta;
  /** The key of the row, as text even where the key field is an int. */
  readonly key: string;
}

/** Returns the new row, or null for none. */
export type ProjectionHandler<Fact, Row, NewRow = Row> = (
  context: ProjectionContext<Fact, Row>,
) => BuiltFrom<Fact, NewRow> | null;

export type UpgradeHandler<From, To> = (value: From) => BuiltFrom<From, To>;

export interface InvariantContext<Collections> {
  readonly all: <Name extends keyof Collections & string>(
    collection: Name,
  ) => { key: string; value: Collections[Name] }[];
  readonly get: <Name extends keyof Collections & string>(collection: Name, key: string) => Collections[Name] | null;
  readonly now: string;
  /** A rule sees one tenant at a time, with the global collections. Null without tenancy. */
  readonly tenant: string | null;
}

export type InvariantRule<Collections> = (context: InvariantContext<Collections>) => boolean;

/**
 * By name, the rules that must hold once every message is delivered. One that is written `{ eventually: rule }` need
 * not hold while a pending task may still change what it reads.
 */
export type InvariantsOver<Collections> = Readonly<
  Record<string, InvariantRule<Collections> | { readonly eventually: InvariantRule<Collections> }>
>;
