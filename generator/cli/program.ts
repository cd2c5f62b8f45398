import { Command, CommanderError } from 'commander';
import { showsColour, type Terminal } from '../../runtime/spec-entry.js';
import { ownPackage } from '../files/manifest.js';
import { reportError } from '../project/report.js';
import { addOperatorCommands } from './commands/operator.js';
import { addServiceCommands } from './commands/service.js';
import { addSpecCommands } from './commands/specs.js';
import { createInvocation, examples } from './invocation.js';

const MISUSE = 2;

function createProgram({ stdout, stderr, env }: Terminal): Command {
  return new Command('atlas')
    .description('Describe business capabilities in YAML, write pure decisions, and run them on PostgreSQL.')
    .version(ownPackage.version)
    .option('--cwd <dir>', "the project's root (default: the current folder)")
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
      getOutHasColors: () => showsColour(stdout, env),
      getErrHasColors: () => showsColour(stderr, env),
    })
    .showHelpAfterError('Add --help to see the usage.')
    .addHelpText(
      'after',
      `${examples(
        ['atlas init', 'start a project with one working capability'],
        ['atlas generate --watch', 'check and regenerate on every save'],
        ['atlas diff --against main', 'see who a change would break'],
        ['atlas dev', 'serve the project, and reload on every save'],
      )}\n\nExit status: 0 fine, 1 findings, 2 misuse.`,
    );
}

/** Runs one command line and gives its exit status. */
export async function run(commandLine: readonly string[], terminal: Terminal): Promise<number> {
  const program = createProgram(terminal);
  const invocation = createInvocation(program, terminal);
  addSpecCommands(program, invocation);
  addServiceCommands(program, invocation);
  addOperatorCommands(program, invocation);
  try {
    await program.parseAsync(commandLine, { from: 'user' });
    return invocation.exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : MISUSE;
    return reportError(invocation, error);
  }
}
