import { setImmediate } from 'node:timers/promises';
import type { Scenario } from '../../runtime/spec-entry.js';
import { Finding, instantOf, playScenario } from '../../runtime/tools-entry.js';
import { Coverage } from './coverage.js';
import { Frontier } from './frontier.js';
import { NewIdOdds } from './inputs/choose.js';
import { type FailingStory, withPlayer } from './player.js';
import { probeForLeaks } from './probe.js';
import { Random } from './random.js';
import { Scheduler } from './scheduler.js';
import { isSimpler, scenarioMoves, shrink } from './shrink.js';
import type { Subject } from './subject.js';
import { scenarioOf } from './to-scenario.js';

/** After the first runs, most go on from a rare situation of an earlier one. */
const FIRST_RUNS = 10;
const SHARE_RESUMED = 0.8;
/** Shrinking can get stuck. A story longer than this is compared with those of a few other runs that fail alike. */
const SHORT_ENOUGH = 10;
const MOST_SHRINKS = 4;
const MOST_FURTHER_RUNS = 300;

export interface Progress {
  readonly runs: number;
  readonly decisions: number;
  readonly isShrinking: boolean;
}

export interface Options {
  readonly seed: number;
  readonly runs: number;
  readonly stop?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

export interface Found {
  readonly finding: Finding;
  /** The first run that failed, from 1, and how many steps it took. */
  readonly run: number;
  readonly originalSteps: number;
  readonly scenario: Scenario;
  /** The trace of a replay. It is absent if the replay fails differently, which only impure code can cause. */
  readonly trace: string | undefined;
}

export interface Simulation {
  readonly runs: number;
  readonly coverage: Coverage;
  readonly found?: Found;
  /** What made-up state showed when no story showed anything. */
  readonly probed?: Finding | undefined;
}

/** Searches until something is found or the runs are used up. The same seed gives the same result. */
export async function simulate(
  subject: Subject,
  { seed, runs: mostRuns, stop, onProgress }: Options,
): Promise<Simulation> {
  const coverage = new Coverage(subject.system);
  const state = { newIdOdds: new NewIdOdds(), frontier: new Frontier() };
  let runs = 0;
  const report = (isShrinking: boolean): void => onProgress?.({ runs, decisions: coverage.decisions, isShrinking });

  async function search(lastRun: number, headline?: string): Promise<FailingStory | undefined> {
    while (runs < lastRun && !stop?.aborted) {
      const random = new Random(seed, ++runs);
      const earlier = random.chance(SHARE_RESUMED) && runs > FIRST_RUNS ? state.frontier.choose(random) : undefined;
      const start = random.pick(subject.corpus.clocks) ?? Date.parse(instantOf());
      const failing = await withPlayer(subject, earlier ?? start, (player) =>
        new Scheduler(player, random, state)
          .run(earlier?.moves ?? [])
          .finally(() => coverage.add(player.world.journal.handled, player.world.checks)),
      );
      report(headline !== undefined);
      // Nothing else here yields to the event loop, so Ctrl-C would never be noticed.
      await setImmediate();
      if (failing && (headline ?? failing.finding.headline) === failing.finding.headline) return failing;
    }
    return undefined;
  }

  const first = await search(mostRuns);
  if (!first) return { runs, coverage, probed: stop?.aborted ? undefined : probeForLeaks(subject, coverage, seed) };
  const run = runs;
  report(true);
  let best = await shrink(subject, first, stop);
  for (let shrinks = 1; shrinks < MOST_SHRINKS && scenarioMoves(best).length > SHORT_ENOUGH; shrinks++) {
    const other = await search(run + MOST_FURTHER_RUNS, first.finding.headline);
    const shrunk = other && (await shrink(subject, other, stop));
    if (shrunk && isSimpler(shrunk, best)) best = shrunk;
  }
  const { finding } = best;
  const scenario = scenarioOf(best, `seed ${seed} found that ${finding.headline.replaceAll('"', "'")}`);
  const replay = await playScenario(subject.registry, scenario, subject.invariants);
  const trace = replay?.why instanceof Finding && replay.why.headline === finding.headline ? replay.trace : undefined;
  return { runs, coverage, found: { finding, scenario, trace, run, originalSteps: first.moves.length } };
}
