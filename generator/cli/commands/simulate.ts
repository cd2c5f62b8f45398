import type { Command } from 'commander';
import type { SimulateOptions } from '../../simulate/run.js';
import { examples, invocationOf, wholeNumber } from '../invocation.js';

export const DEFAULT_RUNS = 2000;

export function addSimulateCommand(program: Command): void {
  program
    .command('simulate')
    .description('search for a broken invariant, a crash or a dead letter, and shrink it to a scenario')
    .option('--seed <n>', 'the same seed gives the same runs (default: a new one, which is printed)', wholeNumber(0))
    .option('--runs <n>', 'how many stories to try, each from an empty store', wholeNumber(1), DEFAULT_RUNS)
    .addHelpText(
      'after',
      examples(
        ['atlas simulate', 'search somewhere new'],
        ['atlas simulate --seed 7 --runs 200', 'in CI: brief, and the same every time'],
        ['atlas simulate --runs 100000', 'before a release'],
      ),
    )
    .action(async (options: SimulateOptions, command: Command) => {
      await (await import('../../simulate/run.js')).runSimulation(invocationOf(command), options);
    });
}
