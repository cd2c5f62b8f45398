// The corpus is what generated inputs start from: the inputs, actors and times in the examples and scenarios.
import {
  type Access,
  type Actor,
  cached,
  calledType,
  isCallStep,
  isObject,
  type Json,
} from '../../../runtime/spec-entry.js';
import { instantOf } from '../../../runtime/tools-entry.js';
import type { Specs } from '../../compile.js';
import { BEFORE_INPUT } from '../../model/examples/examples.js';
import type { JsonObject } from '../../model/model.js';
import { ACTOR_ID, FieldKinds } from './field-kinds.js';

/** An input that somebody wrote, and the clock that it was written for. */
export interface Template {
  readonly input: Json;
  readonly now: number;
}

export function mayCall(access: Access, actor: Actor | null): boolean {
  if (access === 'public' || !actor) return access === 'public';
  return (
    access === 'user' ||
    access === 'guest' ||
    (access !== 'internal' && access.roles.some((role) => actor.roles.includes(role)))
  );
}

export class Corpus {
  readonly fieldKinds = new FieldKinds();
  /** The inputs of each command and query, by its name. */
  readonly templates = new Map<string, Template[]>();
  /** SYSTEM is not among them, and every access rule admits at least one of them. */
  readonly actors: Actor[] = [];
  /** The times at which examples and scenarios play, with repeats. */
  readonly clocks: number[] = [];

  constructor({ system, scenarios }: Specs) {
    for (const { commands, queries, reactions, tasks } of system.capabilities) {
      for (const { reads } of [...commands, ...queries, ...reactions, ...tasks])
        for (const read of reads) this.fieldKinds.learnRead(read);
      for (const { name, examples } of [...commands, ...queries, ...reactions])
        for (const { data } of examples) this.learn(name, data);
    }
    for (const { now = null, steps } of scenarios.flatMap((suite) => suite.scenarios)) {
      for (const step of steps.filter(isCallStep))
        if (!JSON.stringify(step).includes('"$saved"')) this.learn(calledType(step), { now, ...step });
    }
    this.addActors(system.capabilities.flatMap(({ commands, queries }) => [...commands, ...queries]));
  }

  private learn(type: string, { actor, now: given, input, fact, state, expect }: JsonObject): void {
    const { fieldKinds } = this;
    const code = isObject(expect) ? expect.rejects : undefined;
    if (isObject(actor)) this.addActor(actor as JsonObject & Actor);
    if (BEFORE_INPUT.includes(code as string)) return;
    const now = Date.parse(instantOf((given ?? undefined) as string | undefined));
    if (given) this.clocks.push(now);
    fieldKinds.learnValues([input, fact, state]);
    fieldKinds.learnKeys(expect);
    if (isObject(expect)) fieldKinds.learnValues([expect.result, Object.values(expect.records ?? {})]);
    if (fact !== undefined) return;
    // An accepted input leads on to more behaviour than a rejected one, so it is three times as likely to be chosen.
    const copies = Array<Template>(code === undefined ? 3 : 1).fill({ input: input ?? {}, now });
    cached(this.templates, type, () => []).push(...copies);
  }

  private addActor(actor: Actor): void {
    const { id, roles, ...extras } = actor;
    const text = JSON.stringify(actor);
    if (id === 'system' || roles.includes('system') || this.actors.some((known) => JSON.stringify(known) === text))
      return;
    this.actors.push(actor);
    this.fieldKinds.learnValues(id, ACTOR_ID);
    this.fieldKinds.learnValues(extras);
  }

  /** Adds two ordinary users, so that they can conflict, and an actor for each role that the examples leave out. */
  private addActors(handlers: readonly { readonly access: Access }[]): void {
    const users = (): Actor[] => this.actors.filter(({ roles }) => roles.length === 0);
    for (let number = 1; users().length < 2; number++)
      this.addActor({ ...(users()[0] ?? this.actors[0]), id: `user${number}`, roles: [] });
    for (const { access } of handlers) {
      const role = typeof access === 'object' && access.roles.find((each) => each !== 'system');
      if (role && !this.actors.some((actor) => mayCall(access, actor)))
        this.addActor({ ...users()[0], id: `${role}1`, roles: [role] });
    }
  }
}
