import type { Registry } from '../../spec/registry.js';
import { instantOf } from '../examples/example.js';
import type { Unmet } from '../expect/expectation.js';
import { ExpectationError } from '../expect/failure.js';
import { Finding } from './finding.js';
import type { Invariant } from './invariants.js';
import { Unplayable, withSaved } from './saved.js';
import { describeStep, type Scenario } from './scenario.js';
import { playStep } from './steps.js';
import { type Chapter, renderTrace } from './trace.js';
import { World } from './world.js';

export interface Failed {
  /** Such as `step 3 (dispatch Borrow)`. */
  readonly place: string;
  readonly why: Finding | Unplayable | readonly Unmet[];
  readonly trace: string;
}

/** Undefined when the scenario passes. */
export function playScenario(
  registry: Registry,
  scenario: Scenario,
  invariants: readonly Invariant[],
): Promise<Failed | undefined> {
  const now = Date.parse(instantOf(scenario.now));
  return World.with({ registry, now, invariants: scenario.invariants === false ? [] : invariants }, async (world) => {
    const { happenings } = world.journal;
    const chapters: Chapter[] = [];
    const saved = new Map<string, unknown>();
    let place = '';
    const failed = (why: Failed['why']): Failed => ({ place, why, trace: renderTrace(chapters, happenings, now) });
    try {
      for (const [at, step] of scenario.steps.entries()) {
        place = `step ${at + 1} (${describeStep(step)})`;
        chapters.push({ title: `${at + 1}. ${describeStep(step)}`, from: happenings.length });
        const { unmet, value } = await playStep(world, withSaved(step, saved));
        if (unmet.length > 0) return failed(unmet);
        if ('save' in step && step.save !== undefined) saved.set(step.save, value);
        await world.settle();
      }
      place = 'the end, where what is still held is released';
      chapters.push({ title: `The end: release ${[...world.held].join(', ')}`, from: happenings.length });
      world.held.clear();
      await world.settle();
      return undefined;
    } catch (error) {
      if (error instanceof Finding || error instanceof Unplayable) return failed(error);
      throw error;
    }
  });
}

function unmetOf(why: Failed['why']): readonly Unmet[] {
  if (!(why instanceof Finding || why instanceof Unplayable)) return why;
  const problem = why instanceof Finding ? `${why.headline}. ${why.detail}`.trim() : why.problem;
  return [{ key: 'step', problems: [problem], expected: undefined, actual: undefined }];
}

/** Runs a scenario on the real runtime, and throws an `ExpectationError` if it fails. */
export async function runScenario(
  registry: Registry,
  scenario: Scenario,
  invariants: readonly Invariant[] = [],
): Promise<void> {
  const failed = await playScenario(registry, scenario, invariants);
  if (!failed) return;
  const { place, why, trace } = failed;
  throw new ExpectationError(`${scenario.file}: the scenario "${scenario.name}" fails at ${place}:`, unmetOf(why), {
    cause: why instanceof Finding ? why.thrown : undefined,
    footer: `\nWhat led to it:\n${trace}`,
  });
}
