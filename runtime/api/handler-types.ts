// The parts that all generated `types.ts` files share.
import type { Meta } from '../spec/registry.js';
import type { Exact, Given, JsonObject } from './value-types.js';

export type { Meta } from '../spec/registry.js';
export type { Json } from '../spec/shapes/shape.js';
export type * from './read-types.js';
export type { Draft, Exact, FieldNotInTheSpec, Given } from './value-types.js';

// Only `d` and `t` make these values, so a handler cannot write one out by hand.
declare const made: unique symbol;

/** What a handler returns: the result of `d.accept`, `d.answer` or `d.reject`. */
export interface Decision {
  readonly [made]: 'decision';
}
/** What a task returns: the result of `t.done` or `t.fail`. */
export interface TaskEnding {
  readonly [made]: 't.done or t.fail';
}
export interface WriteEffect {
  readonly [made]: 'd.write';
}
export interface RemoveEffect {
  readonly [made]: 'd.remove';
}
export interface FactEffect {
  readonly [made]: 'd.fact';
}
export interface SendEffect {
  readonly [made]: 'd.send';
}
export interface ScheduleEffect {
  readonly [made]: 'd.schedule';
}

/** Stands in an error message beside the names that are allowed, and says where the spec takes another. */
export interface OrDeclareItIn<Place extends string> {
  readonly [made]: Place;
}

/** The names and values of all that one capability writes, emits and sends. */
export interface CapabilityEffects {
  readonly records: object;
  readonly facts: object;
  readonly sends: object;
}

/** What the spec lets one command or reaction decide. What is left out is not allowed. */
export interface Allowed<E extends CapabilityEffects> {
  readonly rejects?: string;
  readonly emits?: keyof E['facts'];
  readonly sends?: keyof E['sends'];
  readonly schedules?: keyof E['sends'];
  readonly result?: unknown;
}

/** The names that `A` allows under `List`, all of which are among `Names`. */
type Listed<A, List extends string, Names> = A extends { readonly [K in List]: infer Name extends Names }
  ? Name
  : never;

/** What follows a payload: the tenant, where a global capability sends a tenant's command, and otherwise nothing. */
type Destination<E, Type> = E extends { readonly intoTenant: infer Names }
  ? Type extends keyof Names
    ? [options: { readonly tenant: string }]
    : []
  : [];

/** A record may still have the `$key` that a read `by` a unique value gave it. */
type MaybeKeyed<T> = T extends readonly unknown[] ? T : T extends object ? T & { readonly $key?: string } : T;

export interface EffectLists {
  readonly write?: readonly WriteEffect[] | undefined;
  readonly remove?: readonly RemoveEffect[] | undefined;
  readonly emit?: readonly FactEffect[] | undefined;
  readonly send?: readonly SendEffect[] | undefined;
  readonly schedule?: readonly ScheduleEffect[] | undefined;
}

export interface EffectsAndResult<Result> extends EffectLists {
  readonly result: Result;
}

/** The part of `d` that every command, reaction and query has. A shared helper can ask for just this. */
export interface Rejecter<Code extends string> {
  readonly reject: <Params extends object>(
    code: Code | OrDeclareItIn<'an example or rejects:'>,
    params?: JsonObject<Params>,
  ) => Decision;
}

/** The `d` of a command or reaction. */
export interface Decider<E extends CapabilityEffects, A extends Allowed<E>>
  extends Rejecter<Listed<A, 'rejects', string>> {
  /** Commits the effects together. A result is cut down to the declared `output`. */
  readonly accept: A extends { readonly result: infer Output }
    ? <const Result extends Given<Output>>(effects: EffectsAndResult<Result>) => Decision
    : (effects?: EffectLists & { readonly result?: OrDeclareItIn<'output:'> | undefined }) => Decision;
  /** Creates or replaces a record. */
  readonly write: <Collection extends keyof E['records'] & string, Value extends Given<E['records'][Collection]>>(
    collection: Collection | OrDeclareItIn<'owns:'>,
    key: string | number,
    value: Exact<Value, MaybeKeyed<Given<E['records'][Collection]>>>,
  ) => WriteEffect;
  readonly remove: (
    collection: (keyof E['records'] & string) | OrDeclareItIn<'owns:'>,
    key: string | number,
  ) => RemoveEffect;
  readonly fact: <Type extends Listed<A, 'emits', keyof E['facts']>, Payload extends Given<E['facts'][Type]>>(
    type: Type | OrDeclareItIn<'an example or emits:'>,
    payload: Exact<Payload, Given<E['facts'][Type]>>,
  ) => FactEffect;
  readonly send: <Type extends Listed<A, 'sends', keyof E['sends']>, Payload extends Given<E['sends'][Type]>>(
    type: Type | OrDeclareItIn<'an example or sends:'>,
    payload: Exact<Payload, Given<E['sends'][Type]>>,
    ...destination: Destination<E, Type>
  ) => SendEffect;
  /** Sends an internal command at the instant `at`. */
  readonly schedule: <Type extends Listed<A, 'schedules', keyof E['sends']>, Payload extends Given<E['sends'][Type]>>(
    type: Type | OrDeclareItIn<'an example or schedules:'>,
    payload: Exact<Payload, Given<E['sends'][Type]>>,
    at: string,
    ...destination: Destination<E, Type>
  ) => ScheduleEffect;
  /** A fresh UUID that is the same when the decision is re-run. */
  readonly id: () => string;
}

/** The `d` of a query. */
export interface Answerer<Output, Code extends string> extends Rejecter<Code> {
  /** The answer is cut down to the declared `output`. */
  readonly answer: <const Answer extends Given<Output>>(answer: Answer) => Decision;
}

/** The `t` of a task. */
export interface TaskTools<E extends CapabilityEffects, Sends extends keyof E['sends']> {
  readonly done: (effects?: { readonly send?: readonly SendEffect[] | undefined }) => TaskEnding;
  /** Ends the task without further attempts. */
  readonly fail: (code: string) => TaskEnding;
  readonly send: <Type extends Sends, Payload extends Given<E['sends'][Type]>>(
    type: Type | OrDeclareItIn<'sends:'>,
    payload: Exact<Payload, Given<E['sends'][Type]>>,
    ...destination: Destination<E, Type>
  ) => SendEffect;
}

/** The decide module of a capability whose spec asks for no function. */
export type NoHandlers = Readonly<Record<string, never>>;
export type DecisionHandler<Context, D> = (context: Context, d: D) => Decision;
export type TaskHandler<Context, T> = (context: Context, t: T) => TaskEnding | Promise<TaskEnding>;

export interface InputContext<Input, State, Actor> {
  readonly input: Input;
  readonly state: State;
  readonly actor: Actor;
  /** The runtime's clock at this attempt, as an instant. */
  readonly now: string;
  readonly meta: Meta;
}

export interface FactContext<Fact, State, Actor> {
  readonly fact: Fact;
  readonly state: State;
  /** Always SYSTEM. */
  readonly actor: Actor;
  /** The runtime's clock at this attempt, as an instant. */
  readonly now: string;
  readonly meta: Meta;
}

export interface TaskContext<Input, State> {
  readonly input: Input;
  readonly state: State;
  readonly meta: Meta;
  /** The same on every attempt, and so a good idempotency key. */
  readonly id: string;
  /** The first is 1. */
  readonly attempt: number;
  /** Aborts when the attempt's time is up. */
  readonly signal: AbortSignal;
}
