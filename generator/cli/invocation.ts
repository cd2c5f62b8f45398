import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { type Invocation, Misuse, palette, showsColour, type Terminal } from '../../runtime/spec-entry.js';
import type { Application } from '../../runtime/tools-entry.js';

const invocations = new WeakMap<Command, Invocation>();

export function attachInvocation(program: Command, terminal: Terminal): Invocation {
  const invocation: Invocation = {
    get root() {
      const root = resolve(terminal.cwd, program.opts<{ cwd?: string }>().cwd ?? '.');
      const found = statSync(root, { throwIfNoEntry: false });
      if (found && !found.isDirectory()) throw new Misuse(`--cwd needs a folder, and ${root} is a file`);
      return root;
    },
    terminal,
    colours: palette(showsColour(terminal.stdout, terminal.env)),
    errorColours: palette(showsColour(terminal.stderr, terminal.env)),
    print: (line) => void terminal.stdout.write(`${line}\n`),
    warn: (line) => void terminal.stderr.write(`${line}\n`),
    exitCode: 0,
  };
  invocations.set(program, invocation);
  return invocation;
}

/** The invocation of the run that a command, at any depth, belongs to. */
export function invocationOf(command: Command): Invocation {
  return command.parent ? invocationOf(command.parent) : (invocations.get(command) as Invocation);
}

export async function applicationOf(command: Command): Promise<Application> {
  return (await import('../project/application.js')).applicationAt(invocationOf(command).root);
}

export type Example = readonly [commandLine: string, effect: string];

/** For `addHelpText('after', …)`: pairs of a command line and what it does. */
export function examples(...pairs: readonly Example[]): string {
  const width = Math.max(...pairs.map(([commandLine]) => commandLine.length));
  return `\nExamples:\n${pairs.map(([commandLine, effect]) => `  ${commandLine.padEnd(width)}  # ${effect}`).join('\n')}`;
}

/** The parser of an option that takes a whole number. */
export function wholeNumber(min: number, max: number = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^-?\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}
