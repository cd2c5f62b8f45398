import { isChecked, sourcesOf } from '../spec/reads.js';
import type {
  Access,
  Answer,
  Capability,
  EffectContract,
  Read,
  UserFunction,
  UserFunctions,
} from '../spec/registry.js';
import type { Codec } from '../spec/shapes/shape.js';
import { own } from '../support/objects.js';
import { Failure } from './failure.js';

/** A command, reaction, query or task, in the one form that the runtime runs. */
export interface Handler extends EffectContract {
  readonly kind: 'command' | 'reaction' | 'query' | 'task';
  readonly capability: Capability;
  readonly name: string;
  readonly access: Access;
  /** For a reaction, its `needs`. */
  readonly input: Codec;
  readonly output?: Codec | undefined;
  readonly reads: readonly Read[];
  /** The views that it reads. */
  readonly views: readonly string[];
  /** False for a query that reads its views as they stand. */
  readonly fresh?: boolean;
  readonly live?: boolean;
  /** Of a live query: whether its answer is known to depend on the time. */
  readonly usesTime?: boolean;
  /** A query's, in place of `run`. */
  readonly answer?: Answer | undefined;
  readonly overwrites?: readonly string[] | undefined;
  readonly run: UserFunction | undefined;
}

const NO_EFFECTS: EffectContract = { rejects: [], emits: [], sends: [], schedules: [] };

export function handlersOf(capability: Capability): Handler[] {
  const { commands, reactions, queries } = capability.handlers;
  const bind = <Spec extends Pick<Handler, 'name' | 'reads'>>(
    kind: Handler['kind'],
    spec: Spec,
    functions: UserFunctions | undefined,
  ) => ({
    ...NO_EFFECTS,
    access: 'internal' as Access,
    ...spec,
    kind,
    capability,
    views: spec.reads.flatMap(sourcesOf).flatMap((source) => ('view' in source ? [source.view] : [])),
    run: own(functions, spec.name)?.bind(functions),
  });
  return [
    ...capability.commands.map((spec) => bind('command', spec, commands)),
    ...capability.reactions.map((spec) => ({ ...bind('reaction', spec, reactions), input: spec.needs })),
    ...capability.queries.map((spec) => bind('query', spec, queries)),
    ...capability.tasks.map((spec) => bind('task', spec, capability.taskHandlers)),
  ];
}

/** Whether the commit checks everything that it reads. */
export function checksAllReads({ reads }: Handler): boolean {
  return reads.every(isChecked);
}

/** A user's function, to be called with arguments whose exact types only its generated `Handlers` knows. */
export function callable(run: UserFunction | undefined, what: string): (...parameters: unknown[]) => unknown {
  if (typeof run !== 'function')
    throw new Failure('decide-failed', `${what} is missing from its module; \`atlas check\` prints a stub`);
  return run as (...parameters: unknown[]) => unknown;
}
