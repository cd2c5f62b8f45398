// Each key of the spec language is declared once, in a table in this folder. The keys that the readers know, the
// editor's schema, the layout of `contract.yaml` and the keys that `atlas diff` must judge all follow from the tables.
import type { Part } from './contract-parts.js';
import type { Schema } from './editor-forms.js';

export interface Key {
  /** Editors show it on hover. */
  readonly description: string;
  readonly editor: Schema;
  /** Set on a required key: the help that is shown when it is missing. */
  readonly required?: string;
}

export interface ContractKey<Contract extends Part<unknown> | null = Part<unknown> | null> extends Key {
  readonly contract: Contract;
}

/** The keys of one kind of mapping, in the order in which messages list them and contracts hold them. */
export type Keys = Readonly<Record<string, Key>>;

export const NOT_IN_CONTRACT = null;

/** In a table that contracts hold, every key must give its part of the contract, or `NOT_IN_CONTRACT`. */
export function key(description: string, editor: Schema): Key;
export function key<C extends Part<unknown> | null>(description: string, editor: Schema, contract: C): ContractKey<C>;
export function key(description: string, editor: Schema, contract?: Part<unknown> | null): Partial<ContractKey> {
  return { description, editor, contract };
}

export function required<K extends Key>(help: string, declared: K): K & { readonly required: string } {
  return { ...declared, required: help };
}

export function namesOf<Name extends string>(keys: Readonly<Record<Name, unknown>>): Name[] {
  return Object.keys(keys) as Name[];
}
