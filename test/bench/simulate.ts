// How fast `atlas simulate` decides, whether it leaves the sound shop alone, and how soon it finds each planted bug.
// node --conditions=atlas-source --import tsx test/bench/simulate.ts [--seeds 20] [--only sound|planted]
import { parseArgs } from 'node:util';
import { DEFAULT_RUNS } from '../../generator/cli/commands/simulate.js';
import { simulate } from '../../generator/simulate/simulate.js';
import { loadSubject, type Subject } from '../../generator/simulate/subject.js';
import { PLANTED, shopWith } from '../generator/simulate/planted.js';
import { CHECKOUT } from '../support/project.js';

const TARGET = { decisionsPerSecond: 10_000, seconds: 30, steps: 10 };

const { values } = parseArgs({ options: { seeds: { type: 'string', default: '20' }, only: { type: 'string' } } });
const seeds = Array.from({ length: Number(values.seeds) }, (_, at) => at + 1);

/** With the default settings, once for each seed. */
async function measure(subject: Subject) {
  const results = [];
  for (const seed of seeds) {
    const [startedAt, cpuAtStart] = [performance.now(), process.cpuUsage()];
    const simulation = await simulate(subject, { seed, runs: DEFAULT_RUNS });
    const { user, system } = process.cpuUsage(cpuAtStart);
    results.push({
      ...simulation,
      seed,
      seconds: (performance.now() - startedAt) / 1000,
      cpuSeconds: (user + system) / 1e6,
    });
  }
  return results;
}

const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const spread = (numbers: number[], digits = 0) =>
  `${median(numbers)?.toFixed(digits)} / ${Math.max(...numbers).toFixed(digits)}`;

function demand(holds: boolean, what: string) {
  if (holds) return;
  console.error(`Missed: ${what}`);
  process.exitCode = 1;
}

if (values.only !== 'planted') {
  const results = await measure(await loadSubject(CHECKOUT));
  const rate = (time: 'seconds' | 'cpuSeconds') =>
    Math.round(median(results.map((result) => result.coverage.decisions / result[time])));
  const alarms = results.filter(({ found }) => found);
  console.log(`The sound shop, ${DEFAULT_RUNS} runs for each of ${seeds.length} seeds: ${alarms.length} alarms`);
  console.log(
    `  seconds (median / most): ${spread(
      results.map(({ seconds }) => seconds),
      1,
    )}`,
  );
  console.log(`  decisions a second (median): ${rate('seconds')} by the clock, ${rate('cpuSeconds')} by CPU time`);
  for (const { seed, found } of alarms) demand(false, `seed ${seed} reports that ${found?.finding.headline}`);
  demand(rate('cpuSeconds') >= TARGET.decisionsPerSecond, `${TARGET.decisionsPerSecond} decisions a second`);
}

if (values.only !== 'sound') {
  console.log('Planted bugs (median / most), with the time to find and to shrink:');
  for (const bug of PLANTED) {
    const project = shopWith(bug);
    const results = await loadSubject(project.root).then(measure).finally(project.remove);
    const found = results.flatMap((result) => result.found ?? []);
    const steps = found.map(({ scenario }) => scenario.steps.length);
    const time = (kind: 'seconds' | 'cpuSeconds') =>
      spread(
        results.map((result) => result[kind]),
        1,
      );
    const run = spread(found.map((each) => each.run));
    console.log(`  ${bug.name}`);
    console.log(
      `    found by ${found.length} of ${seeds.length} seeds, in run ${run}; ${spread(steps)} steps; ${time('seconds')} s, of CPU ${time('cpuSeconds')} s`,
    );
    demand(found.length === seeds.length, `every seed finds that ${bug.name}`);
    demand(
      found.every(({ trace }) => trace !== undefined),
      `the scenario fails alike where ${bug.name}`,
    );
    demand(Math.max(...steps) <= TARGET.steps, `${TARGET.steps} steps where ${bug.name}`);
    demand(
      results.every(({ seconds }) => seconds <= TARGET.seconds),
      `${TARGET.seconds} s where ${bug.name}`,
    );
  }
}
