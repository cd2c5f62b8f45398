import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type Invocation, UserError } from '../../runtime/spec-entry.js';
import type { LogEntry, TraceEntry } from '../../runtime/tools-entry.js';

/** A worker handles one request at a time, and replies to each. It may be opened again after it was closed. */
export type WorkerRequest =
  | { readonly kind: 'load'; readonly root: string; readonly origins: readonly string[] }
  | { readonly kind: 'open' | 'close' };

export type WorkerReply =
  | { readonly kind: 'done'; readonly port?: number | undefined }
  | { readonly kind: 'failed'; readonly message: string; readonly help?: string | undefined };

export type WorkerEvent =
  { readonly kind: 'trace'; readonly entry: TraceEntry } | { readonly kind: 'log'; readonly entry: LogEntry };

const FROM_SOURCE = import.meta.url.endsWith('.ts');
const MAIN = fileURLToPath(new URL(`./worker-main.${FROM_SOURCE ? 'ts' : 'js'}`, import.meta.url));

/** Time limits keep an endless loop in the project from hanging `atlas dev`. Opening has none, as it may migrate. */
const LONGEST_MS = { load: 60_000, close: 5000 };

function nodeOptions(): string[] {
  if (!FROM_SOURCE) return [];
  return ['--conditions=atlas-source', '--import', pathToFileURL(createRequire(MAIN).resolve('tsx')).href];
}

/** The process that runs one version of the project. */
export class Worker {
  /** Resolves, with the cause, when the process has ended. */
  readonly ended: Promise<string>;
  private readonly child: ChildProcess;
  private onReply: ((reply: WorkerReply) => void) | undefined;

  constructor({ root, terminal }: Invocation, onEvent: (event: WorkerEvent) => void) {
    const { env, stdout, stderr } = terminal;
    this.child = fork(MAIN, [], { cwd: root, env, execArgv: nodeOptions(), stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
    this.child.stdout?.setEncoding('utf8').on('data', (text: string) => stdout.write(text));
    this.child.stderr?.setEncoding('utf8').on('data', (text: string) => stderr.write(text));
    this.child.on('message', (message: WorkerReply | WorkerEvent) => {
      if (message.kind === 'done' || message.kind === 'failed') this.onReply?.(message);
      else if (message.kind === 'trace' || message.kind === 'log') onEvent(message);
    });
    this.ended = new Promise((resolve) => {
      this.child.on('error', (error) => resolve(error.message));
      this.child.on('exit', (status, signal) => resolve(signal ?? `exit status ${status}`));
    });
  }

  async load(root: string, origins: readonly string[]): Promise<void> {
    await this.ask({ kind: 'load', root, origins }, LONGEST_MS.load);
  }

  /** Gives the port on which it serves. */
  async open(): Promise<number> {
    return (await this.ask({ kind: 'open' })) as number;
  }

  /** Releases the database, by ending the process if necessary. */
  async close(): Promise<void> {
    await this.ask({ kind: 'close' }, LONGEST_MS.close).catch(() => {});
  }

  async kill(): Promise<void> {
    this.child.kill('SIGKILL');
    await this.ended;
  }

  private async ask(request: WorkerRequest, longestMs?: number): Promise<number | undefined> {
    let late = '';
    const giveUp = (): void => {
      late = `no answer in ${Number(longestMs) / 1000} s`;
      void this.kill();
    };
    const timer = longestMs === undefined ? undefined : setTimeout(giveUp, longestMs);
    const reply = await new Promise<WorkerReply>((resolve) => {
      this.onReply = resolve;
      void this.ended.then((cause) =>
        resolve({ kind: 'failed', message: `the project's code ended: ${late || cause}` }),
      );
      this.child.send(request, () => {});
    });
    clearTimeout(timer);
    if (reply.kind === 'failed') throw new UserError(reply.message, reply.help);
    return reply.port;
  }
}
