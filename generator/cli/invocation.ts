import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { type Invocation, Misuse, palette, showsColour, type Terminal } from '../../runtime/spec-entry.js';
import type { Application } from '../../runtime/tools-entry.js';

export function createInvocation(program: Command, terminal: Terminal): Invocation {
  return {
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
}

export async function applicationOf({ root }: Invocation): Promise<Application> {
  return (await import('../project/application.js')).applicationAt(root);
}

export type Example = readonly [commandLine: string, effect: string];

/** Formats examples for the end of a command's help. */
export function examples(...pairs: readonly Example[]): string {
  const width = Math.max(...pairs.map(([commandLine]) => commandLine.length));
  return `\nExamples:\n${pairs.map(([commandLine, effect]) => `  ${commandLine.padEnd(width)}  # ${effect}`).join('\n')}`;
}

export function wholeNumber(min: number, max: number = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^-?\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}
