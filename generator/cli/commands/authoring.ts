import { type Command, Option } from 'commander';
import { examples, invocationOf } from '../invocation.js';
import type { CheckFormat, GenerateOptions } from './generate.js';

export function addAuthoringCommands(program: Command): void {
  program
    .command('init')
    .description('add a working capability and scripts to a new or existing project; overwrites nothing')
    .addHelpText('after', examples(['atlas init', 'in this folder'], ['atlas init --cwd billing', 'in a new one']))
    .action(async (_options: unknown, command: Command) => {
      (await import('./init.js')).init(invocationOf(command));
    });

  program
    .command('generate')
    .description('check the specs, then write generated/')
    .addOption(new Option('--watch', 'do so again on every save').conflicts('check'))
    .option('--check', 'write nothing; name each stale, missing or orphaned file')
    .addHelpText(
      'after',
      examples(
        ['atlas generate', 'after editing a spec'],
        ['atlas generate --watch', 'while editing'],
        ['atlas generate --check', 'in CI: fail if generated/ is out of date'],
      ),
    )
    .action(async (options: GenerateOptions, command: Command) => {
      await (await import('./generate.js')).generate(invocationOf(command), options);
    });

  program
    .command('check')
    .description('report every mistake in the specs and their modules')
    .addOption(new Option('--format <format>', 'how to print them').choices(['text', 'json', 'github']).default('text'))
    .addHelpText(
      'after',
      examples(
        ['atlas check', 'with code frames, for people'],
        ['atlas check --format json', 'for tools'],
        ['atlas check --format github', 'as annotations in a GitHub Actions run'],
      ),
    )
    .action(async ({ format }: { format: CheckFormat }, command: Command) => {
      (await import('./generate.js')).check(invocationOf(command), format);
    });
}
