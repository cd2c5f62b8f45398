// What a generated `examples.test.ts` calls. It throws, and so needs no test runner of its own.

import { admitInput } from '../../decide/admit.js';
import { Failure } from '../../decide/failure.js';
import { type Handler, handlersOf } from '../../decide/handler.js';
import { type Projection, project, rowKeys } from '../../decide/project.js';
import { type Lineage, lineageOf, upgradeOnce } from '../../decide/upgrade.js';
import type { Capability, Tenancy } from '../../spec/registry.js';
import type { Codec, ScopedShape } from '../../spec/shapes/shape.js';
import { isObject, own } from '../../support/objects.js';
import { ExpectationError, unmetValue } from '../expect/expectation.js';
import { listed, shown } from '../expect/match.js';
import { defaultTenant, type TenantRules } from '../tenants.js';
import {
  givenValue,
  type HandlerExample,
  ImpossibleExample,
  instantOf,
  metaOf,
  type ProjectionExample,
  problem,
  type Report,
  type UpgradeExample,
} from './example.js';
import { runHandler } from './handler.js';

export type { HandlerExample, ProjectionExample, UpgradeExample } from './example.js';

/** Runs one example, and throws unless it holds. */
export type ExampleCheck<Example> = (name: string, example: Example) => void;

export interface Examples {
  command(name: string): ExampleCheck<HandlerExample>;
  reaction(fact: string): ExampleCheck<HandlerExample>;
  query(name: string): ExampleCheck<HandlerExample>;
  projection(view: string, fact: string): ExampleCheck<ProjectionExample>;
  /** Checks the upgrade from `version` to the next version. */
  upgrade(name: string, version: number): ExampleCheck<UpgradeExample>;
}

export interface ExampleOptions {
  /** The spec file, for messages. */
  readonly spec: string;
  /** The shape of the actor's extra fields. */
  readonly actor?: ScopedShape;
  readonly tenancy?: Tenancy;
}

function found<Target>(target: Target | undefined): Target {
  if (target === undefined) throw new ImpossibleExample('the registry has no such handler; run `atlas generate`');
  return target;
}

/** A `Failure` comes from a projection or an upgrade. These cannot reject, so any failure fails the example. */
function reportOn(error: unknown): Report {
  if (error instanceof Failure) return { unmet: [problem(error.detail)], cause: error.thrown };
  if (!(error instanceof ImpossibleExample)) throw error;
  return { unmet: [problem(error.message)], footer: 'Mend the example, or the key in the spec.' };
}

function checker<Example>(subject: string, run: (example: Example) => Report): ExampleCheck<Example> {
  return function check(name: string, example: Example): void {
    let report: Report;
    try {
      report = run(example);
    } catch (error) {
      report = reportOn(error);
    }
    if (report.unmet.length === 0) return;
    const error = new ExpectationError(`${subject} fails its example ${JSON.stringify(name)}`, report.unmet, report);
    // This makes the stack trace start at the example, and not in this file.
    Error.captureStackTrace(error, check);
    throw error;
  };
}

export function examplesOf(capability: Capability, { spec, ...rules }: ExampleOptions): Examples {
  const handlers = handlersOf(capability);

  function handlerCheck(kind: Handler['kind'], name: string): ExampleCheck<HandlerExample> {
    const handler = handlers.find((candidate) => candidate.kind === kind && candidate.name === name);
    const subject = `${spec}: the ${kind === 'reaction' ? 'reaction to' : kind} ${name}`;
    return checker(subject, (example) => runHandler(found(handler), example, rules));
  }

  return {
    command: (name) => handlerCheck('command', name),
    reaction: (fact) => handlerCheck('reaction', fact),
    query: (name) => handlerCheck('query', name),
    projection: (viewName, fact) =>
      checker(`${spec}: the projection of ${fact} into ${viewName}`, (example) => {
        const view = found(capability.views.find(({ name }) => name === viewName));
        return runProjection(
          { capability, view, spec: found(view.on.find(({ name }) => name === fact)) },
          example,
          rules,
        );
      }),
    upgrade: (stored, version) =>
      checker(`${spec}: the upgrade of ${stored} from version ${version}`, (example) => {
        const lineage = upgraded(capability).find(({ name, shapes }) => name === stored && version < shapes.length);
        return runUpgrade(found(lineage), version, example);
      }),
  };
}

/** Which of the fact's rows the example is about: the one it names or gives, else the one it expects, else the first. */
function chooseKey({ view }: Projection, example: ProjectionExample, keys: readonly string[]): string | undefined {
  const keyOf = (row: unknown): unknown => (isObject(row) ? own(row, view.key) : undefined);
  const given = example.key ?? keyOf(example.row);
  if (given === undefined) return keys.find((key) => key === String(keyOf(example.expect.row))) ?? keys[0];
  if (keys.includes(String(given))) return String(given);
  throw new ImpossibleExample(`it is about the row ${shown(given)}, but the fact concerns ${listed(keys.map(shown))}`);
}

function runProjection(projection: Projection, example: ProjectionExample, rules: TenantRules): Report {
  const fact = admitInput({ kind: 'reaction', input: projection.spec.needs }, example.fact ?? {});
  const tenant = projection.capability.perTenant ? defaultTenant(rules) : null;
  const meta = metaOf(example.meta, instantOf(example.at ?? example.now), null, tenant);
  const row = example.row ? givenValue('row', projection.view.row, example.row) : null;
  const key = chooseKey(projection, example, rowKeys(projection, fact, meta));
  const projected = key === undefined ? null : project(projection, { fact, row, at: meta.at, meta, key });
  return { unmet: unmetValue('row', example.expect.row, projected?.value ?? null) };
}

/** Everything that the capability stores and has upgrades for. */
function upgraded(capability: Capability): Lineage[] {
  const { collections, facts, commands, tasks } = capability;
  return [
    ...collections.map((spec) => lineageOf(capability, spec, spec.record)),
    ...facts.map((spec) => lineageOf(capability, spec, spec.payload)),
    ...[...commands, ...tasks].map((spec) => lineageOf(capability, spec, spec.input)),
  ].filter(({ shapes }) => shapes.length > 1);
}

function runUpgrade(lineage: Lineage, version: number, example: UpgradeExample): Report {
  const value = givenValue('value', lineage.shapes[version - 1] as Codec, example.value);
  return { unmet: unmetValue('value', example.expect, upgradeOnce(lineage, version, value), 'the upgraded value') };
}
