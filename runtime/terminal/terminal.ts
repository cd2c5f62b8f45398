export interface Output {
  /** `done` is called once the text has been handed on, or has failed to be. */
  write(text: string, done?: (error?: Error | null) => void): unknown;
  readonly isTTY?: boolean;
  readonly columns?: number;
}

/** All that a command takes from its process, so that tests can run one without starting a process. */
export interface Terminal {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly stdin: AsyncIterable<string | Uint8Array>;
  readonly stdout: Output;
  readonly stderr: Output;
  /** Aborts on SIGINT or SIGTERM. A command that calls this must then end by itself; a second signal kills it. */
  interruption(): AbortSignal;
  /** Takes the errors that would end the process. It is absent where the command does not own its process. */
  onStrayError?(listener: (kind: 'rejection' | 'exception', error: unknown) => void): void;
}

/** Replaces the current line. The text is cut to the width, because a line that has wrapped cannot be drawn over. */
export function redrawLine(output: Output, text: string): void {
  output.write(`\r\u001b[K${text.slice(0, (output.columns || 80) - 1)}`);
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export function processTerminal(): Terminal {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      // EPIPE only means that the reader has stopped reading, as in `atlas schema | head`.
      if (error.code !== 'EPIPE') throw error;
    });
  }
  let interrupted: AbortSignal | undefined;
  return {
    cwd: process.cwd(),
    env: process.env,
    get stdin() {
      return process.stdin;
    },
    stdout: process.stdout,
    stderr: process.stderr,
    interruption: () => (interrupted ??= abortOnStopSignal()),
    onStrayError(listener) {
      process.on('unhandledRejection', (error) => listener('rejection', error));
      process.on('uncaughtException', (error) => listener('exception', error));
    },
  };
}

function abortOnStopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    controller.abort();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  return controller.signal;
}

export function showsColour(output: Output, env: Terminal['env']): boolean {
  return output.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb';
}

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 } as const;

export type Colours = Readonly<Record<keyof typeof CODES, (text: string) => string>>;

export function palette(enabled: boolean): Colours {
  const painters = Object.entries(CODES).map(([name, code]) => {
    const reset = code < 30 ? 22 : 39;
    return [name, (text: string) => (enabled ? `\u001b[${code}m${text}\u001b[${reset}m` : text)];
  });
  return Object.fromEntries(painters) as Colours;
}

/** One run of the command line: the project that it works on, and its output. */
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

/** Something for the user to put right. It is shown without a stack trace, and exits with 1. */
export class UserError extends Error {
  readonly exitCode: number = 1;
  /** What to do about it. */
  readonly help: string | undefined;

  constructor(message: string, help?: string) {
    super(message);
    this.help = help;
  }
}

/** The command was called wrongly, or in the wrong place. */
export class Misuse extends UserError {
  override readonly exitCode: number = 2;
}
