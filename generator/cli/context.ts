import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { type Colours, palette } from '../diagnostics/render/colours.js';
import { Misuse } from '../project/errors.js';
import { showsColour, type Terminal } from './terminal.js';

export interface Context {
  /** The project's root, as an absolute path. */
  readonly root: string;
  readonly terminal: Terminal;
  /** For standard output. */
  readonly colours: Colours;
  /** For standard error. */
  readonly errorColours: Colours;
  /** Writes a line to standard output. */
  print(line: string): void;
  /** Writes a line to standard error. */
  warn(line: string): void;
  /** Set it to 1 for findings that the command has printed itself. */
  exitCode: number;
}

const contexts = new WeakMap<Command, Context>();

export function attachContext(program: Command, terminal: Terminal): Context {
  const context: Context = {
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
  contexts.set(program, context);
  return context;
}

/** The context of the run that a command, at any depth, belongs to. */
export function contextOf(command: Command): Context {
  return command.parent ? contextOf(command.parent) : (contexts.get(command) as Context);
}

/** For `addHelpText('after', …)`: pairs of a command line and what it does. */
export function examples(...pairs: readonly (readonly [commandLine: string, effect: string])[]): string {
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
