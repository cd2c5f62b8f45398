export interface Output {
  write(text: string): unknown;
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
}

/** Erases a progress line, so that the next one takes its place. */
export const CLEAR_LINE = '\r\u001b[K';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export function processTerminal(): Terminal {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      // The reader has seen enough, as in `atlas schema | head`.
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
