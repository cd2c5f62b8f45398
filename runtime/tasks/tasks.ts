import { randomUUID } from 'node:crypto';
import { Failure } from '../decide/failure.js';
import type { Views } from '../delivery/views.js';
import { type Obstacle, openJob, Unhandled } from '../jobs/inbound.js';
import type { Job } from '../jobs/job.js';
import { JobState } from '../jobs/job-state.js';
import type { Presence } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import { Conflict } from '../stores/errors.js';
import { OWN, type PendingTask } from '../stores/own-tables.js';
import { loadOne, scan } from '../stores/scan.js';
import type { Stored } from '../stores/store.js';
import type { Fields } from '../support/objects.js';
import { retryThroughOutage } from '../transaction/retry.js';
import { transact } from '../transaction/transact.js';
import { attemptTask, type TaskResult } from './attempt.js';
import { type Attempt, endAttempt } from './ending.js';

/** A lease outlasts the attempt's timeout by this much, to leave time for recording the result. */
const LEASE_MARGIN_MS = 5000;
/** How long a task that only other code can run is left alone. */
const SET_ASIDE_MS = 5000;

/** Newer code or a mended view may yet serve the task's reads, and a task that waits holds up nothing else. */
const WORTH_WAITING = ['record-unreadable', 'view-incomplete'];

/** Runs tasks, outside any transaction and beside the consumers. */
export class Tasks {
  /** By task: the attempt that this process is making. */
  readonly running = new Map<string, Promise<void>>();
  private readonly setAside = new Map<string, number>();
  private readonly loggedWaits = new Set<string>();

  constructor(
    private readonly services: Services,
    private readonly presence: Presence,
    private readonly views: Views,
  ) {}

  /** Starts the due tasks that there is room for, and says when the next is due. `onError` hears of store failures. */
  async startDue(onError: (error: unknown) => void): Promise<number> {
    const { store, taskConcurrency, stopping, hints } = this.services;
    for (const [key, until] of this.setAside) if (until < performance.now()) this.setAside.delete(key);
    if (this.running.size >= taskConcurrency) return Infinity;
    const limit = Math.min(200, taskConcurrency + this.setAside.size + 1);
    for await (const rows of scan(store, OWN.tasks, { by: 'dueAt', limit })) {
      for (const stored of rows) {
        const { dueAt } = stored.value;
        if (dueAt > this.services.clock()) return dueAt;
        if (this.running.size >= taskConcurrency || stopping.aborted) return Infinity;
        if (this.running.has(stored.key) || this.setAside.has(stored.key)) continue;
        const attempt = this.attempt(stored)
          .catch((error: unknown) => {
            this.setAside.set(stored.key, performance.now() + SET_ASIDE_MS / 10);
            onError(error);
          })
          .finally(() => {
            this.running.delete(stored.key);
            hints.signals.tasks.raise();
          });
        this.running.set(stored.key, attempt);
      }
    }
    return Infinity;
  }

  /** Claims and runs one attempt. `perform` stands in for the task's function in scenarios and simulation. */
  async attempt(stored: Stored<PendingTask>, perform: typeof attemptTask = attemptTask): Promise<void> {
    const { services } = this;
    const task = stored.value;
    const { message } = task;
    const opened = await this.presence.confirm((peers) => openJob(services, message.recipient ?? '', message, peers));
    const job = 'value' in opened ? opened.value : undefined;
    const spec = services.catalog.recipients.get(message.type)?.task;
    const unclaimed: Attempt = { message, number: task.attempts, startedAt: performance.now(), job, spec };
    const end = (failure: Failure, next: 'give-up' | 'dead-letter'): Promise<void> =>
      endAttempt(services, unclaimed, { failure, next });

    if ('obstacle' in opened) return this.leave(stored, opened.obstacle);
    if (!job || !spec)
      return end(
        'failure' in opened ? opened.failure : new Unhandled(`${message.type} is no longer a task`),
        'dead-letter',
      );
    if (task.attempts >= spec.attempts)
      return end(new Failure('task-timed-out', `the last attempt at ${spec.name} never reported back`), 'give-up');
    // Read before the claim, so that trouble with the store uses up no attempt.
    const state = await retryThroughOutage(services.stopping, () => this.read(job)).catch((error: unknown) =>
      error instanceof Failure ? error : Promise.reject(error),
    );
    if (state instanceof Failure)
      return WORTH_WAITING.includes(state.code) ? this.leave(stored, state) : end(state, 'dead-letter');

    const number = task.attempts + 1;
    if (
      !(await this.claim(stored, {
        message,
        attempts: number,
        dueAt: services.clock() + spec.timeoutMs + LEASE_MARGIN_MS,
      }))
    )
      return;
    const result: TaskResult = await perform(
      job.handler,
      { input: job.input, state, id: message.id, attempt: number },
      spec.timeoutMs,
    );
    await endAttempt(services, { ...unclaimed, number }, result);
  }

  private leave({ key, value: { message } }: Stored<PendingTask>, obstacle: Obstacle): void {
    this.setAside.set(key, performance.now() + SET_ASIDE_MS);
    if (obstacle === 'peer' || this.loggedWaits.has(message.type)) return;
    this.loggedWaits.add(message.type);
    this.services.log({
      level: 'warn',
      message: `the task ${message.type} waits`,
      details: { reason: obstacle.cause },
    });
  }

  private read(job: Job): Promise<Fields> {
    const { services } = this;
    return this.views.reading([job], 'head', () =>
      transact(services, async (transaction) => {
        const state = new JobState(services, transaction, job, new Date(services.clock()).toISOString());
        let read = state.tryRead();
        for (; !read; read = state.tryRead()) await state.fetch();
        for (const entry of job.checked) entry.checked = true;
        return read.scope.state;
      }),
    );
  }

  private async claim({ key, version }: Stored, task: PendingTask): Promise<boolean> {
    const { store } = this.services;
    const ref = { table: OWN.tasks, key };
    const value = { ...task, claim: randomUUID() };
    return retryThroughOutage(this.services.stopping, async (tries) => {
      try {
        await store.commit({ records: [{ ...ref, expect: version, action: 'write', value }] });
        return true;
      } catch (error) {
        if (!(error instanceof Conflict)) throw error;
        // An earlier try may have committed although its answer was lost. It used up an attempt, which must then be made.
        return tries > 1 && (await loadOne(store, OWN.tasks, key))?.value.claim === value.claim;
      }
    });
  }
}
