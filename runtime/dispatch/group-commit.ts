// Commands that arrive while a commit is in flight share the next one. A command that is alone never waits.

import { asFailure, Failure } from '../decide/failure.js';
import { checksAllReads } from '../decide/handler.js';
import { decideBatch } from '../jobs/batch.js';
import type { Job, Verdict } from '../jobs/job.js';
import type { Services } from '../services/services.js';
import { type Conflict, StoreFailed } from '../stores/errors.js';
import { commitOrHalve } from '../transaction/retry.js';
import { SPARE_ROUNDS, transact } from '../transaction/transact.js';
import { ViewChanged } from '../transaction/transaction.js';
import { Queue, type Waiting } from './queue.js';

/** A batch that takes this long, behind a lock say, no longer holds up commands on other records. */
const STALLED_AFTER_MS = 50;
const MOST_IN_FLIGHT = 4;

interface Flight {
  /** Its commands that are neither answered nor back in the queue. */
  open: Waiting[];
  stalled: boolean;
}

export function conflictVerdict(attempts: number): Verdict {
  return {
    kind: 'failed',
    failure: new Failure('conflict', `other commits got in the way ${attempts} times`, { attempts }),
  };
}

export class GroupCommit {
  private readonly queue: Queue;
  private flights: Flight[] = [];
  private pumpDue = false;
  private stallTimer: NodeJS.Timeout | undefined;

  constructor(private readonly services: Services) {
    this.queue = new Queue(services.clock);
  }

  /** Rejects only with `ViewChanged`. */
  submit(job: Job): Promise<Verdict> {
    return new Promise((resolve, reject) => {
      this.queue.add({ job, resolve, reject, conflicts: 0 });
      this.pumpSoon();
    });
  }

  /** Waits for the pending promise callbacks, so that callers who send again as soon as they are answered share a batch. */
  private pumpSoon(): void {
    if (this.pumpDue) return;
    this.pumpDue = true;
    process.nextTick(() => {
      this.pumpDue = false;
      this.pump();
    });
  }

  private pump(): void {
    if (this.queue.isEmpty || this.flights.length >= MOST_IN_FLIGHT) return;
    const moving = this.flights.find(({ stalled }) => !stalled);
    if (moving) {
      this.stallTimer ??= setTimeout(() => {
        moving.stalled = true;
        this.stallTimer = undefined;
        this.pump();
      }, STALLED_AFTER_MS);
      return;
    }
    const flight = { open: this.queue.take(this.flights.flatMap(({ open }) => open)), stalled: false };
    if (flight.open.length === 0) return;
    this.flights.push(flight);
    void this.commit(flight).then(() => {
      this.flights = this.flights.filter((other) => other !== flight);
      if (!flight.stalled) {
        clearTimeout(this.stallTimer);
        this.stallTimer = undefined;
      }
      this.pumpSoon();
    });
    this.pump();
  }

  /** Answers each command of the flight, or puts it back in the queue. */
  private async commit(flight: Flight): Promise<void> {
    try {
      const verdicts = await commitOrHalve(
        flight.open.length,
        (count) => {
          this.queue.putBack(flight.open.splice(count));
          return this.decideAndCommit(flight);
        },
        (error): Verdict[] => [{ kind: 'failed', failure: asFailure(error) }],
      );
      this.services.hints.callersCommits++;
      for (const [at, verdict] of verdicts.entries()) flight.open[at]?.resolve(verdict);
      this.queue.putBack(flight.open.slice(verdicts.length));
    } catch (error) {
      this.recover(flight.open, error);
    }
  }

  private decideAndCommit(flight: Flight): Promise<Verdict[]> {
    const jobs = (): Job[] => flight.open.map(({ job }) => job);
    return transact(this.services, (transaction) => decideBatch(this.services, transaction, jobs()), {
      onConflict: (conflict, conflicts) => this.charge(flight, conflict, conflicts),
      guessing: flight.open.every(({ job }) => checksAllReads(job.handler)),
    });
  }

  /** A conflict uses up an attempt only of the commands that it concerns. */
  private charge(flight: Flight, conflict: Conflict, conflicts: number): void {
    const { attempts } = this.services.retry;
    const { stale } = conflict;
    if (!stale && this.queue.separate(flight.open)) flight.open = [];
    flight.open = flight.open.filter((waiting) => {
      if (!stale || waiting.job.checked.some(({ table, key }) => table === stale.table && key === stale.key))
        waiting.conflicts++;
      const spent = waiting.conflicts >= attempts || conflicts >= attempts + SPARE_ROUNDS;
      if (spent) waiting.resolve(conflictVerdict(waiting.conflicts || conflicts));
      return !spent;
    });
    if (flight.open.length === 0) throw conflict;
  }

  /** Commands are run again only where it is certain that nothing was committed. */
  private recover(batch: readonly Waiting[], error: unknown): void {
    if (error instanceof ViewChanged) {
      for (const { job, reject } of batch) if (job.views) reject(error);
      this.queue.putBack(batch.filter(({ job }) => !job.views));
    } else {
      // When the database is silent, the queued commands have waited as long as this batch, so they fail with it.
      const queued = error instanceof StoreFailed && error.timedOut ? this.queue.takeAll() : [];
      for (const { resolve } of [...batch, ...queued]) resolve({ kind: 'failed', failure: asFailure(error) });
    }
  }
}
