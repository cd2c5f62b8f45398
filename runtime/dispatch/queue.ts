import { keyNeedsState, keysOf } from '../decide/keys.js';
import type { Job, Verdict } from '../jobs/job.js';
import { keyOf, sourcesOf } from '../spec/reads.js';
import { groupBy } from '../support/objects.js';
import type { ViewChanged } from '../transaction/transaction.js';

const LARGEST_BATCH = 256;
/** How far into the queue to look for commands that a stalled batch does not concern. */
const OVERTAKING_DEPTH = 4096;

export interface Waiting {
  readonly job: Job;
  readonly resolve: (verdict: Verdict) => void;
  readonly reject: (error: ViewChanged) => void;
  conflicts: number;
  claims?: readonly string[];
  /** Set once it has been in a batch that met a lock: from then on it is batched only with the same group. */
  group?: string;
}

/** The commands that wait for a commit, oldest first. */
export class Queue {
  private waiting: Waiting[] = [];

  constructor(private readonly clock: () => number) {}

  get isEmpty(): boolean {
    return this.waiting.length === 0;
  }

  add(waiting: Waiting): void {
    this.waiting.push(waiting);
  }

  putBack(batch: readonly Waiting[]): void {
    if (batch.length > 0) this.waiting.unshift(...batch);
  }

  /** After a lock timeout, which does not say whose record was locked, puts back commands that need different ones. */
  separate(batch: readonly Waiting[]): boolean {
    const groups = groupBy(batch, (waiting) => {
      waiting.group ??= this.claimsOf(waiting).join() || waiting.job.message.id;
      return waiting.group;
    });
    if (groups.size > 1) this.putBack([...groups.values()].flat());
    return groups.size > 1;
  }

  takeAll(): Waiting[] {
    return this.waiting.splice(0);
  }

  /** The next batch, of commands that do not seem to need what the `stalled` ones do. */
  take(stalled: readonly Waiting[]): Waiting[] {
    if (stalled.length === 0 && this.waiting[0]?.group === undefined) return this.waiting.splice(0, LARGEST_BATCH);
    const held = new Set(stalled.flatMap((waiting) => this.claimsOf(waiting)));
    const free = this.waiting
      .slice(0, OVERTAKING_DEPTH)
      .filter((waiting) => !this.claimsOf(waiting).some((claim) => held.has(claim)));
    const taken = new Set(free.filter(({ group }) => group === free[0]?.group).slice(0, LARGEST_BATCH));
    if (taken.size > 0) this.waiting = this.waiting.filter((waiting) => !taken.has(waiting));
    return [...taken];
  }

  /** The own records that a command is known to read before it has run. Only a guess: the commit is what checks. */
  private claimsOf(waiting: Waiting): readonly string[] {
    const { handler, input, actor } = waiting.job;
    try {
      waiting.claims ??= handler.reads.flatMap((read) => {
        const [spec, [source]] = [keyOf(read), sourcesOf(read)];
        if (!spec || keyNeedsState(spec) || !source || !('collection' in source) || 'shape' in read) return [];
        const scope = { input, actor, now: new Date(this.clock()).toISOString(), state: {} };
        return keysOf(spec, scope, handler.capability, read.name).map((key) => `${source.collection}/${key}`);
      });
    } catch {
      waiting.claims = [];
    }
    return waiting.claims;
  }
}
