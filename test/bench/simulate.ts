// How fast the built `atlas simulate` decides, whether it leaves the sound shop alone, and how soon it finds planted bugs.
// After `npm run build`: node --import tsx test/bench/simulate.ts [--seeds 5] [--only sound|planted]
import { parseArgs } from 'node:util';
import { DEFAULT_RUNS } from '../../dist/generator/cli/commands/specs.js';
import { simulate } from '../../dist/generator/simulate/simulate.js';
import { loadSubject } from '../../dist/generator/simulate/subject.js';
import { PLANTED, shopWith } from '../generator/simulate/planted.js';
import { CHECKOUT } from '../support/project.js';
import { figure, median, printTable } from './measure.js';

const { values } = parseArgs({ options: { seeds: { type: 'string', default: '5' }, only: { type: 'string' } } });
const seeds = Array.from({ length: Number(values.seeds) }, (_, at) => at + 1);

/** With the default settings, once for each seed. */
async function measure(root: string) {
  const subject = await loadSubject(root);
  const results = [];
  for (const seed of seeds) {
    const start = performance.now();
    const { coverage, found, probed } = await simulate(subject, { seed, runs: DEFAULT_RUNS });
    results.push({ seed, found, probed, decisions: coverage.decisions, seconds: (performance.now() - start) / 1000 });
  }
  return results;
}

const rows: string[][] = [];
const misses: string[] = [];

if (values.only !== 'planted') {
  const results = await measure(CHECKOUT);
  const alarms = results.flatMap(({ seed, found, probed }) => {
    const finding = found?.finding ?? probed;
    return finding ? `seed ${seed}: ${finding.headline}` : [];
  });
  const rate = median(results.map(({ decisions, seconds }) => decisions / seconds));
  rows.push(
    ['Sound shop: decisions a second, median', figure(rate), 'at least 10,000'],
    ['Sound shop: alarms', String(alarms.length), '0'],
  );
  misses.push(...alarms.map((alarm) => `An alarm in the sound shop, ${alarm}.`));
}

if (values.only !== 'sound') {
  const results = [];
  for (const bug of PLANTED) {
    const project = shopWith(bug);
    for (const result of await measure(project.root).finally(project.remove)) results.push({ ...result, bug });
  }
  // A find counts only if its printed scenario fails in the same way.
  const missed = results.filter(({ found }) => found?.trace === undefined);
  const slowest = Math.max(...results.map(({ seconds }) => seconds));
  const longest = Math.max(...results.map(({ found }) => found?.scenario.steps.length ?? 0));
  rows.push(
    [`${PLANTED.length} planted bugs: found`, `${results.length - missed.length} of ${results.length}`, 'all'],
    ['Planted bugs: slowest search, with shrinking', `${figure(slowest)} s`, 'at most 30 s'],
    ['Planted bugs: longest story', `${longest} steps`, 'at most 10'],
  );
  misses.push(...missed.map(({ seed, bug }) => `Seed ${seed} missed that ${bug.name}.`));
}

printTable(
  `atlas simulate, ${DEFAULT_RUNS} runs for each seed from 1 to ${seeds.length}`,
  ['', 'Measured', 'Target'],
  rows,
);
for (const miss of misses) console.log(`\n${miss}`);
