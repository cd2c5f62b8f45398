// How the type of a value that a handler reads becomes the check on a value that it writes.
import type { Json } from '../spec/shapes/shape.js';

/** Every object inherits `toString` and the like, so to TypeScript an absent field of that name is a function. */
type Inherited<K> = K extends keyof typeof Object.prototype ? (typeof Object.prototype)[K] : never;
type MayBeAbsent<T, K extends keyof T> = string extends K
  ? undefined
  : Partial<Pick<T, K>> extends Pick<T, K>
    ? Inherited<K> | undefined
    : never;

type GivenFields<T> = { readonly [K in keyof T]: Given<T[K]> | MayBeAbsent<T, K> };

/** What may be given for a `T`: lists may be readonly, and a field that may be absent may be `undefined`. */
export type Given<T> = T extends readonly (infer Item)[]
  ? readonly Given<Item>[]
  : T extends object
    ? GivenFields<T>
    : T;

/** A `T` as it is written, before defaults are filled and surplus fields are dropped. `Fields` are those that differ. */
export type Draft<T, Fields> = { [K in keyof (Omit<T, keyof Fields> & Fields)]: (Omit<T, keyof Fields> & Fields)[K] };

/** Stands in an error message where a value has a field that its shape does not declare. */
export interface FieldNotInTheSpec {
  readonly 'leave the field out, or declare it': never;
}

type ItemOf<T> = T extends readonly (infer Item)[] ? Item : never;
type ObjectsIn<T> = T extends readonly unknown[] ? never : T extends object ? T : never;
type KeysOf<T> = T extends unknown ? keyof T : never;
type FieldOf<T, K> = T extends unknown ? T[K & keyof T] : never;
type NameOf<K> = K extends number ? `${K}` : K;
type Fitted<V, T> = T extends unknown ? (V extends T ? T : never) : never;
/** The variants of a union that `V` is, or all of them when its tag is not settled. */
type VariantsOf<V, T> = [Fitted<V, T>] extends [never] ? T : Fitted<V, T>;

type DeclaredFields<V, T> = {
  [K in keyof V]: NameOf<K> extends KeysOf<T> ? Declared<V[K], FieldOf<T, NameOf<K>>> : FieldNotInTheSpec | undefined;
};

type Declared<V, T> = V extends string | number | boolean | null | undefined
  ? V
  : V extends readonly (infer Item)[]
    ? readonly Declared<Item, ItemOf<T>>[]
    : DeclaredFields<V, VariantsOf<V, ObjectsIn<T>>>;

/** `V`, unless it has a field, at any depth, that `T` lacks. TypeScript alone misses those that come from a spread. */
export type Exact<V, T> = [V] extends [Declared<V, T>] ? V : NoInfer<Declared<V, T>>;

type JsonFields<V> = { readonly [K in keyof V]: AsJson<V[K]> };
type AsJson<V> = V extends readonly (infer Item)[]
  ? readonly AsJson<Item>[]
  : V extends bigint | symbol | ((...args: never) => unknown)
    ? never
    : V extends object
      ? JsonFields<V>
      : V;

/** An object of JSON values. TypeScript gives an interface no index signature, so `V` is checked field by field. */
export type JsonObject<V> =
  | { readonly [name: string]: Given<Json> | undefined }
  | (V & NoInfer<V extends readonly unknown[] ? never : JsonFields<V>>);

type LeftBehind<Source, T> = Exclude<KeysOf<ObjectsIn<Source>>, KeysOf<T> | keyof typeof Object.prototype>;
type Without<Names extends PropertyKey> = { readonly [K in Names]?: FieldNotInTheSpec | undefined };

/**
 * A `T` that a function builds from a `Source` and returns. Nothing checks a returned value for surplus fields in
 * general, but this refuses the ones that a spread of the source would bring.
 */
export type BuiltFrom<Source, T> = T extends object
  ? [LeftBehind<Source, T>] extends [never]
    ? Given<T>
    : Given<T> & Without<LeftBehind<Source, T>>
  : T;
