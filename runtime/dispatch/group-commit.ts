// Commands that arrive while a commit is in flight share the next one. A command that is alone never waits.
import type { Context } from '../context.js';
import { asFailure, Failure } from '../decide/failure.js';
import { keyNeedsState, keysOf } from '../decide/keys.js';
import { assertWhole, type Builds, ViewRebuilt } from '../delivery/view-builds.js';
import { type Conflict, StoreFailed, StoreRejected } from '../stores/errors.js';
import { decideBatch } from '../transaction/batch.js';
import type { Job, Verdict } from '../transaction/job.js';
import { transact } from '../transaction/transact.js';

const LARGEST_BATCH = 256;
/** A batch that takes this long, behind a lock say, no longer holds up commands on other records. */
const STALLED_AFTER_MS = 50;
const MOST_IN_FLIGHT = 4;
/** How far into the queue to look for commands that a stalled batch does not concern. */
const OVERTAKING_DEPTH = 4096;
/** The conflicts that a batch may meet on top of `retry.attempts`, since some are no command's own. */
const SPARE_ROUNDS = 10;

interface Waiting {
  readonly job: Job;
  readonly builds: Builds;
  readonly resolve: (verdict: Verdict) => void;
  readonly reject: (error: ViewRebuilt) => void;
  conflicts: number;
  claims?: readonly string[];
}

interface Flight {
  batch: readonly Waiting[];
  stalled: boolean;
}

export function conflictVerdict(attempts: number): Verdict {
  return {
    kind: 'failed',
    failure: new Failure('conflict', `other commits got in the way ${attempts} times`, { attempts }),
  };
}

export class GroupCommit {
  private queue: Waiting[] = [];
  private readonly flights = new Set<Flight>();
  private pumpDue = false;
  private stallTimer: NodeJS.Timeout | undefined;

  constructor(private readonly context: Context) {}

  /** Rejects only with `ViewRebuilt`. */
  submit(job: Job, builds: Builds): Promise<Verdict> {
    return new Promise((resolve, reject) => {
      this.queue.push({ job, builds, resolve, reject, conflicts: 0 });
      this.pumpSoon();
    });
  }

  /** After the pending promise callbacks, so that the callers whom one commit answered all join the next. */
  private pumpSoon(): void {
    if (this.pumpDue) return;
    this.pumpDue = true;
    process.nextTick(() => {
      this.pumpDue = false;
      this.pump();
    });
  }

  private pump(): void {
    if (this.queue.length === 0 || this.flights.size >= MOST_IN_FLIGHT) return;
    const moving = [...this.flights].find(({ stalled }) => !stalled);
    if (moving) {
      this.stallTimer ??= setTimeout(() => {
        moving.stalled = true;
        this.stallTimer = undefined;
        this.pump();
      }, STALLED_AFTER_MS);
      return;
    }
    const batch = this.flights.size === 0 ? this.queue.splice(0, LARGEST_BATCH) : this.takeUnrelated();
    if (batch.length === 0) return;
    const flight = { batch, stalled: false };
    this.flights.add(flight);
    void this.commit(batch).then(() => {
      this.flights.delete(flight);
      if (!flight.stalled) {
        clearTimeout(this.stallTimer);
        this.stallTimer = undefined;
      }
      this.pumpSoon();
    });
    this.pump();
  }

  private takeUnrelated(): Waiting[] {
    const held = new Set([...this.flights].flatMap(({ batch }) => batch.flatMap((waiting) => this.claimsOf(waiting))));
    const taken = new Set<Waiting>();
    for (const waiting of this.queue.slice(0, OVERTAKING_DEPTH)) {
      if (taken.size < LARGEST_BATCH && !this.claimsOf(waiting).some((claim) => held.has(claim))) taken.add(waiting);
    }
    if (taken.size > 0) this.queue = this.queue.filter((waiting) => !taken.has(waiting));
    return [...taken];
  }

  /** The own records that a command is known to read before it has run. Only a guess: the commit is what checks. */
  private claimsOf(waiting: Waiting): readonly string[] {
    const { handler, input, actor } = waiting.job;
    try {
      const scope = { input, actor, now: new Date(this.context.clock()).toISOString(), state: {} };
      waiting.claims ??= handler.reads.flatMap((read) => {
        if (read.kind !== 'record' || read.shape || keyNeedsState(read.key)) return [];
        return keysOf(read.key, scope, handler.capability, read.name).map((key) => `${read.collection}/${key}`);
      });
    } catch {
      waiting.claims = [];
    }
    return waiting.claims;
  }

  /** Answers each command of the batch, or puts it back in the queue. */
  private async commit(batch: readonly Waiting[]): Promise<void> {
    let open = batch;
    const onConflict = (conflict: Conflict, conflicts: number): void => {
      const { attempts } = this.context.retry;
      const { stale } = conflict;
      open = open.filter((waiting) => {
        if (!stale || waiting.job.checked.some(({ table, key }) => table === stale.table && key === stale.key))
          waiting.conflicts++;
        const spent = waiting.conflicts >= attempts || conflicts >= attempts + SPARE_ROUNDS;
        if (spent) waiting.resolve(conflictVerdict(waiting.conflicts || conflicts));
        return !spent;
      });
      if (open.length === 0) throw conflict;
    };
    try {
      const verdicts = await transact(
        this.context,
        async (transaction) => {
          const decided = await decideBatch(
            this.context,
            transaction,
            open.map(({ job }) => job),
          );
          const builds = open.flatMap((waiting) => waiting.builds);
          if (builds.length > 0) await assertWhole(transaction.session, builds);
          return decided;
        },
        onConflict,
      );
      for (const [at, verdict] of verdicts.entries()) open[at]?.resolve(verdict);
      this.queue.unshift(...open.slice(verdicts.length));
    } catch (error) {
      await this.recover(open, error);
    }
  }

  /** Commands are run again only where it is certain that nothing was committed. */
  private async recover(batch: readonly Waiting[], error: unknown): Promise<void> {
    if (error instanceof ViewRebuilt) {
      for (const { builds, reject } of batch) if (builds.length > 0) reject(error);
      this.queue.unshift(...batch.filter(({ builds }) => builds.length === 0));
    } else if (error instanceof StoreRejected && batch.length > 1) {
      await this.commit(batch.slice(0, batch.length >> 1));
      await this.commit(batch.slice(batch.length >> 1));
    } else {
      // Those who queued behind a database that went silent have waited as long as this batch.
      const queued = error instanceof StoreFailed && error.timedOut ? this.queue.splice(0) : [];
      for (const { resolve } of [...batch, ...queued]) resolve({ kind: 'failed', failure: asFailure(error) });
    }
  }
}
