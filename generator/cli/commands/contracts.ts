import { type Command, Option } from 'commander';
import type { DiffOptions } from '../../diff/run.js';
import type { System } from '../../model/model.js';
import { examples, invocationOf } from '../invocation.js';

async function systemAt(root: string): Promise<System> {
  return (await import('../../project/specs.js')).loadSpecs(root).system;
}

export function addContractCommands(program: Command): void {
  program
    .command('diff')
    .description('judge each contract change: breaking, to review, or safe')
    .option('--against <ref|dir>', "a git ref, a project's root or a generated/ folder (default: HEAD)")
    .addOption(
      new Option('--format <format>', 'how to print them').choices(['text', 'json', 'markdown']).default('text'),
    )
    .option(
      '--accept <rule:subject>',
      'let this breaking change pass; may be repeated',
      (id: string, earlier: readonly string[] = []) => [...earlier, id],
    )
    .addHelpText(
      'after',
      examples(
        ['atlas diff', 'what the uncommitted edits change'],
        ['atlas diff --against origin/main --format markdown', 'in CI, for the pull request'],
        ['atlas diff --accept input-narrowed:Borrow.input.days', 'break something on purpose'],
      ),
    )
    .action(async (options: DiffOptions, command: Command) => {
      (await import('../../diff/run.js')).runDiff(invocationOf(command), options);
    });

  program
    .command('map')
    .description('print the flow of commands, facts and timers, as Mermaid')
    .option('--capability <name>', 'one capability and its neighbours')
    .addHelpText(
      'after',
      examples(
        ['atlas map', 'the same as generated/map.md'],
        ['atlas map --capability loans', 'one part of a large system'],
      ),
    )
    .action(async ({ capability }: { capability?: string }, command: Command) => {
      const invocation = invocationOf(command);
      const { renderMap } = await import('../../emit/map/emit.js');
      invocation.print(renderMap(await systemAt(invocation.root), capability).trimEnd());
    });

  program
    .command('schema')
    .description('print the whole contract as JSON, shapes as JSON Schema')
    .addHelpText('after', examples(['atlas schema > contract.json', 'for tools in any language']))
    .action(async (_options: object, command: Command) => {
      const invocation = invocationOf(command);
      const { systemSchema } = await import('../../contract/json.js');
      invocation.print(JSON.stringify(systemSchema(await systemAt(invocation.root)), null, 2));
    });
}
