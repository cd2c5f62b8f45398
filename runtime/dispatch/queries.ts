import { asFailure } from '../decide/failure.js';
import type { Job, Verdict } from '../jobs/job.js';
import type { Services } from '../services/services.js';
import { Conflict, Locked, StoreFailed } from '../stores/errors.js';
import { ViewChanged } from '../transaction/transaction.js';
import { conflictVerdict, leave } from './group-commit.js';
import { Line, type Waiting } from './line.js';
import { runQuery } from './run-query.js';

/** Runs enough queries at once to keep their connections busy. The others wait in line, where they can be shed. */
export class Queries {
  private readonly line: Line;
  private free: number;
  private answers = 0;

  constructor(private readonly services: Services) {
    this.line = new Line(services, 'queries', () => this.pump());
    this.free = 2 * (services.store.connections ?? 8);
  }

  /** Rejects only with `ViewChanged`. */
  submit(job: Job): Promise<Verdict> {
    return this.line.join(job);
  }

  private pump(): void {
    if (this.free === 0) return;
    const taken = this.line.take(this.free);
    this.free -= taken.length;
    for (const waiting of taken) void this.run(waiting);
  }

  private async run(waiting: Waiting): Promise<void> {
    const { services, answers } = this;
    const { job, resolve, reject, patience } = waiting;
    try {
      const verdict = await runQuery(services, job, { lane: 'query', patience, onLocked: leave });
      this.answers++;
      resolve(verdict);
    } catch (error) {
      if (error instanceof ViewChanged) reject(error);
      else if (error instanceof Locked) this.line.setApart(waiting, error);
      else if (error instanceof Conflict) resolve(conflictVerdict(job.attempts));
      else resolve({ kind: 'failed', failure: asFailure(error) });
      if (error instanceof StoreFailed && error.timedOut && this.answers === answers)
        this.line.failAll(asFailure(error));
    }
    this.free++;
    this.pump();
  }
}
