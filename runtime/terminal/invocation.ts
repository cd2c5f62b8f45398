import type { Colours } from './colours.js';
import type { Terminal } from './terminal.js';

/** One run of the command line: where it works, and how it speaks. */
export interface Invocation {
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
