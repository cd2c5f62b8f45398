// What a generated `examples.test.ts` calls. It throws, and so needs no test runner of its own.
import { type Handler, handlersOf } from '../../decide/handler.js';
import type { Capability } from '../../spec/registry.js';
import type { ScopedShape } from '../../spec/shapes/shape.js';
import { ExpectationError } from '../expect/failure.js';
import {
  type HandlerExample,
  ImpossibleExample,
  type ProjectionExample,
  problem,
  type Report,
  type UpgradeExample,
} from './example.js';
import { runHandler } from './handler.js';
import { runProjection } from './projection.js';
import { runUpgrade, upgraded } from './upgrade.js';

export type { HandlerExample, ProjectionExample, UpgradeExample } from './example.js';

/** Runs one example, and throws unless it holds. */
export type ExampleCheck<Example> = (name: string, example: Example) => void;

export interface Examples {
  command(name: string): ExampleCheck<HandlerExample>;
  reaction(fact: string): ExampleCheck<HandlerExample>;
  query(name: string): ExampleCheck<HandlerExample>;
  projection(view: string, fact: string): ExampleCheck<ProjectionExample>;
  /** The step from `version` to the next. */
  upgrade(name: string, version: number): ExampleCheck<UpgradeExample>;
}

export interface ExampleOptions {
  /** The spec file, for messages. */
  readonly spec: string;
  /** The shape of the actor's extra fields. */
  readonly actor?: ScopedShape;
}

function found<Target>(target: Target | undefined): Target {
  if (target === undefined) throw new ImpossibleExample('the registry has no such handler; run `atlas generate`');
  return target;
}

function checker<Example>(subject: string, run: (example: Example) => Report): ExampleCheck<Example> {
  return function check(name: string, example: Example): void {
    let report: Report;
    try {
      report = run(example);
    } catch (error) {
      if (!(error instanceof ImpossibleExample)) throw error;
      report = { unmet: [problem(error.message)], footer: 'Mend the example, or the key in the spec.' };
    }
    if (report.unmet.length === 0) return;
    const error = new ExpectationError(`${subject} fails its example ${JSON.stringify(name)}`, report.unmet, report);
    // The first frame is then the example, and not this file.
    Error.captureStackTrace(error, check);
    throw error;
  };
}

export function examplesOf(capability: Capability, { spec, actor }: ExampleOptions): Examples {
  const handlers = handlersOf(capability);

  function handlerCheck(kind: Handler['kind'], name: string): ExampleCheck<HandlerExample> {
    const handler = handlers.find((candidate) => candidate.kind === kind && candidate.name === name);
    const subject = `${spec}: the ${kind === 'reaction' ? 'reaction to' : kind} ${name}`;
    return checker(subject, (example) => runHandler(found(handler), example, actor));
  }

  return {
    command: (name) => handlerCheck('command', name),
    reaction: (fact) => handlerCheck('reaction', fact),
    query: (name) => handlerCheck('query', name),
    projection: (viewName, fact) =>
      checker(`${spec}: the projection of ${fact} into ${viewName}`, (example) => {
        const view = found(capability.views.find(({ name }) => name === viewName));
        return runProjection({ capability, view, spec: found(view.on.find(({ name }) => name === fact)) }, example);
      }),
    upgrade: (stored, version) =>
      checker(`${spec}: the upgrade of ${stored} from version ${version}`, (example) => {
        const lineage = upgraded(capability).find(({ name, shapes }) => name === stored && version < shapes.length);
        return runUpgrade(found(lineage), version, example);
      }),
  };
}
