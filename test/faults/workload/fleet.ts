import { startChild } from '../support/child.js';
import type { Database } from './evidence.js';

export interface Answer {
  ok: boolean;
  id?: string;
  code?: string;
  reason?: string;
  // biome-ignore lint/suspicious/noExplicitAny: whatever the command answers
  result?: any;
}

export interface WorkerSettings extends Database {
  release: number;
  timeoutMs: number;
  /** For the calls that name none. */
  usualTenant?: string;
}

export class Worker {
  readonly child;
  serving = false;
  private serial = 0;
  private readonly pending = new Map<number, (answer: Answer) => void>();

  constructor(readonly settings: WorkerSettings) {
    this.child = startChild(new URL('worker.ts', import.meta.url), settings);
    this.child.process.on('message', (message) => {
      if (message === 'started') this.serving = true;
      else this.answer(message.serial, message.answer ?? { ok: true });
    });
    void this.child.exited.then(() => {
      this.serving = false;
      for (const serial of this.pending.keys()) this.answer(serial);
    });
  }

  call(method: string, ...args: unknown[]) {
    const serial = ++this.serial;
    return new Promise<Answer>((resolve) => {
      this.pending.set(serial, resolve);
      this.child.process.send({ serial, method, args }, (error) => error && this.answer(serial));
    });
  }

  private answer(serial: number, answer: Answer = { ok: false, code: 'no-answer' }) {
    this.pending.get(serial)?.(answer);
    this.pending.delete(serial);
  }
}

/** Worker processes. One that ends other than by SIGKILL has crashed, and that is a finding. */
export class Fleet {
  readonly workers = new Set<Worker>();
  readonly crashes: string[] = [];

  get serving() {
    return [...this.workers].filter(({ serving }) => serving);
  }

  async add(settings: WorkerSettings) {
    const worker = new Worker(settings);
    this.workers.add(worker);
    void worker.child.exited.then(({ signal, stderr }) => {
      this.workers.delete(worker);
      if (signal !== 'SIGKILL') this.crashes.push(stderr);
    });
    if (!(await worker.child.spoke)) throw new Error(`A worker did not start:\n${(await worker.child.exited).stderr}`);
    return worker;
  }

  /** As a deploy does: no new calls, then `stop`. */
  async retire(worker: Worker) {
    worker.serving = false;
    await worker.call('stop');
    await worker.child.kill();
  }

  async close() {
    await Promise.all([...this.workers].map(({ child }) => child.kill()));
  }
}
