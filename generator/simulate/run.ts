// `atlas simulate`: its progress line and its report. The report holds no timings, so a seed always prints the same.
import { randomInt } from 'node:crypto';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Colours, counted, type Invocation, printable, redrawLine } from '../../runtime/spec-entry.js';
import type { Finding } from '../../runtime/tools-entry.js';
import type { Coverage } from './coverage.js';
import { type Found, type Progress, type Simulation, simulate } from './simulate.js';
import { loadSubject, type Subject } from './subject.js';
import { scenarioYaml } from './to-scenario.js';

interface ReportOptions {
  readonly root: string;
  readonly seed: number;
  readonly colours: Colours;
}

/** The innermost place in the project's own code. */
function thrownAt(thrown: unknown, root: string): string[] {
  const frames =
    thrown instanceof Error ? (thrown.stack ?? '').matchAll(/^\s+at (?:.*? \()?(.+?):(\d+):\d+\)?$/gm) : [];
  for (const [, place = '', line] of frames) {
    const file = relative(root, place.startsWith('file:') ? fileURLToPath(place) : place);
    if (file.startsWith('specs')) return [`It was thrown at ${file}:${line}.`];
  }
  return [];
}

function describeFinding({ headline, detail, thrown }: Finding, { root, colours }: ReportOptions): string[] {
  const details = [detail, ...thrownAt(thrown, root)].filter(Boolean);
  return [
    `${colours.red('found')}: ${colours.bold(printable(headline))}`,
    ...details.map((line) => `  ${printable(line)}`),
  ];
}

function describeFound({ finding, run, originalSteps, scenario, trace }: Found, options: ReportOptions): string[] {
  const { seed } = options;
  const shrunk = `${counted(originalSteps, 'step')}, shrunk to ${scenario.steps.length}`;
  return [
    ...describeFinding(finding, options),
    '',
    `Run ${run} of seed ${seed} took ${shrunk}:`,
    '',
    ...(trace?.split('\n').map((line) => `  ${printable(line)}`) ?? [
      '  Played again, it did not fail in the same way, so a handler or invariant is not pure. Run `atlas check`.',
    ]),
    '',
    'To keep it as a test, put this in a .scenarios.yaml file under specs/:',
    '',
    scenarioYaml(scenario),
  ];
}

function describeCoverage({ handlers, skipped }: Coverage, { bold }: Colours): string[] {
  const reached = handlers.filter((handler) => handler.reached);
  const codes = handlers.reduce((sum, handler) => sum + handler.codes.length, 0);
  const unseen = handlers.reduce((sum, handler) => sum + handler.unseenCodes.size, 0);
  const gaps = {
    'Never reached': handlers.filter((handler) => !handler.reached).map(({ label }) => label),
    'Reached, but never accepted': reached.filter(({ accepted }) => !accepted).map(({ label }) => label),
    'Rejections never seen': handlers
      .filter(({ unseenCodes }) => unseenCodes.size > 0)
      .map(({ label, unseenCodes }) => `${label}: ${[...unseenCodes].join(', ')}`),
    'Skipped, since they run SQL (a scenario can)': skipped,
  };
  return [
    `${bold('Coverage')}: ${reached.length} of ${counted(handlers.length, 'handler')}, ${codes - unseen} of ${counted(codes, 'rejection code')}.`,
    ...Object.entries(gaps).flatMap(([title, lines]) =>
      lines.length > 0 ? [`  ${title}:`, ...lines.map((line) => `    ${line}`)] : [],
    ),
  ];
}

function describeSimulation(
  { invariants }: Subject,
  { runs, coverage, found, probed }: Simulation,
  setting: ReportOptions,
): string {
  const { seed, colours } = setting;
  const checked =
    invariants.length > 0
      ? `${counted(invariants.length, 'invariant')} checked ${counted(coverage.checks, 'time')}`
      : 'no invariants (there is no specs/*.invariants.ts)';
  const summary = `${counted(runs, 'run')} of seed ${seed}: ${counted(coverage.decisions, 'decision')}, ${checked}.`;
  const lines = found ? describeFound(found, setting) : probed && [...describeFinding(probed, setting), ''];
  return [
    ...(lines ? [...lines, summary] : [`${colours.green('Nothing found')} in ${summary}`]),
    ...describeCoverage(coverage, colours),
  ].join('\n');
}

export interface SimulateOptions {
  readonly seed?: number;
  readonly runs: number;
}

const REDRAW_EVERY_MS = 100;
const BAR_WIDTH = 20;
/** The exit status that a shell reports for a process that SIGINT ended. */
const INTERRUPTED = 130;

function progressLine({ runs, decisions, isShrinking }: Progress, total: number, seed: number): string {
  if (isShrinking) return `seed ${seed}: found something, shrinking it`;
  const bar = '#'.repeat(Math.floor((runs / total) * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
  return `seed ${seed} [${bar}] run ${runs} of ${total}, ${decisions} decisions`;
}

export async function runSimulation(
  invocation: Invocation,
  { seed = randomInt(1_000_000), runs }: SimulateOptions,
): Promise<void> {
  const { root, colours, terminal } = invocation;
  const { stderr, env } = terminal;
  const canRedraw = stderr.isTTY && env.TERM !== 'dumb';
  const subject = await loadSubject(root);
  const stop = terminal.interruption();
  let [drawnAt, wasShrinking] = [-Infinity, false];
  const onProgress = (progress: Progress): void => {
    if (performance.now() - drawnAt < REDRAW_EVERY_MS && progress.isShrinking === wasShrinking) return;
    [drawnAt, wasShrinking] = [performance.now(), progress.isShrinking];
    redrawLine(stderr, progressLine(progress, runs, seed));
  };
  const simulation = await simulate(subject, { seed, runs, stop, ...(canRedraw && { onProgress }) }).finally(() => {
    if (canRedraw) redrawLine(stderr, '');
  });
  if (stop.aborted) invocation.warn('Interrupted. This is what there is so far.');
  invocation.print(describeSimulation(subject, simulation, { root, seed, colours }));
  invocation.exitCode = simulation.found || simulation.probed ? 1 : stop.aborted ? INTERRUPTED : 0;
}
