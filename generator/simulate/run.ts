import { randomInt } from 'node:crypto';
import { CLEAR_LINE, type Invocation } from '../../runtime/spec-entry.js';
import { describeSimulation } from './report.js';
import { type Progress, simulate } from './simulate.js';
import { loadSubject } from './subject.js';

export interface SimulateOptions {
  readonly seed?: number;
  readonly runs: number;
}

const REDRAW_EVERY_MS = 100;
const BAR_WIDTH = 20;
/** As a shell reports a process that SIGINT ended. */
const INTERRUPTED = 130;

function progressLine({ runs, decisions, isShrinking }: Progress, total: number, seed: number): string {
  if (isShrinking) return `seed ${seed}: found something, shrinking it`;
  const bar = '#'.repeat(Math.floor((runs / total) * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
  return `seed ${seed} [${bar}] run ${runs} of ${total}, ${decisions} decisions`;
}

/** `atlas simulate`. */
export async function runSimulation(
  invocation: Invocation,
  { seed = randomInt(1_000_000), runs }: SimulateOptions,
): Promise<void> {
  const { root, colours, terminal } = invocation;
  const { stderr } = terminal;
  const subject = await loadSubject(root);
  const stop = terminal.interruption();
  let [drawnAt, wasShrinking] = [-Infinity, false];
  const onProgress = (progress: Progress): void => {
    if (performance.now() - drawnAt < REDRAW_EVERY_MS && progress.isShrinking === wasShrinking) return;
    [drawnAt, wasShrinking] = [performance.now(), progress.isShrinking];
    stderr.write(CLEAR_LINE + progressLine(progress, runs, seed).slice(0, (stderr.columns || 80) - 1));
  };
  const simulation = await simulate(subject, { seed, runs, stop, ...(stderr.isTTY && { onProgress }) }).finally(() => {
    if (stderr.isTTY) stderr.write(CLEAR_LINE);
  });
  if (stop.aborted) invocation.warn('Interrupted. This is what there is so far.');
  invocation.print(describeSimulation(subject, simulation, { root, seed, colours }));
  invocation.exitCode = simulation.found ? 1 : stop.aborted ? INTERRUPTED : 0;
}
