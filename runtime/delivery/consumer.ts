import { Failure } from '../decide/failure.js';
import { checksAllReads } from '../decide/handler.js';
import { decideBatch } from '../jobs/batch.js';
import { type Obstacle, type Opened, openJob } from '../jobs/inbound.js';
import type { Job, Verdict } from '../jobs/job.js';
import { type Handled, reportHandled, settle } from '../jobs/letters.js';
import { enqueueTask } from '../jobs/messages.js';
import type { Peers } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import type { Cursor } from '../stores/own-tables.js';
import { commandTopic, type LoggedMessage } from '../stores/store.js';
import { own } from '../support/objects.js';
import type { Transaction } from '../transaction/transaction.js';
import { Follower, type Item, type Run } from './follower.js';
import type { Views } from './views.js';

interface Decided {
  readonly end: number;
  readonly obstacle?: Obstacle | undefined;
  readonly handled: readonly Handled[];
}

/** A task is only queued here, and decides nothing. */
function jobsToDecide(items: readonly Item<Job>[]): Job[] {
  return items.flatMap((item) => ('value' in item && item.value.handler.kind !== 'task' ? [item.value] : []));
}

/** Newer code may yet read the record, so the message waits. Any other failure would only repeat. */
function mustWait({ code }: Failure): boolean {
  return code === 'record-unreadable';
}

/** Delivers to one capability: the facts that it reacts to, and the commands and tasks that are sent to it. */
export class Consumer extends Follower<Job> {
  constructor(
    services: Services,
    readonly capability: string,
    private readonly views: Views,
  ) {
    super(services, commandTopic(capability), capability);
  }

  /** Code that lacks the capability only clears the commands that were sent to it. Its facts wait for code that has it. */
  override get savesIdleProgress(): boolean {
    return this.services.catalog.reactions.has(this.capability);
  }

  topics(peers: Peers): string[] {
    return [
      this.key,
      ...(this.services.catalog.reactions.get(this.capability)?.keys() ?? []),
      ...peers.reactionsOf(this.capability),
    ];
  }

  protected open(message: LoggedMessage, { since }: Cursor, peers: Peers): Opened<Job> | undefined {
    const { maxDepth } = this.services;
    if (message.recipient === null && message.position <= (own(since, message.type) ?? 0)) return undefined;
    const opened = openJob(this.services, this.capability, message, peers);
    if ('obstacle' in opened || message.depth <= maxDepth) return opened;
    return {
      failure: new Failure('depth-exceeded', `it is ${message.depth} causes deep, past the maxDepth of ${maxDepth}`),
    };
  }

  protected async handle(run: Run<Job>): Promise<Obstacle | undefined> {
    const startedAt = performance.now();
    const jobs = jobsToDecide(run.items);
    const guessing = jobs.every(({ handler }) => checksAllReads(handler));
    try {
      const { handled, obstacle } = await this.views.reading(jobs, run.items.at(-1)?.message.position ?? run.end, () =>
        this.commitMove(run.from, (transaction) => this.decide(transaction, run, jobs), guessing),
      );
      for (const one of handled) reportHandled(this.services, one, startedAt);
      return obstacle;
    } catch (error) {
      // A view that one of the handlers reads cannot be caught up.
      if (error instanceof Failure) return error;
      throw error;
    }
  }

  private async decide(transaction: Transaction, { items, end }: Run<Job>, jobs: readonly Job[]): Promise<Decided> {
    const verdicts = (await decideBatch(this.services, transaction, jobs, mustWait)).values();
    const handled: Handled[] = [];
    for (const item of items) {
      const { message } = item;
      const job = 'value' in item ? item.value : undefined;
      if (job?.handler.kind === 'task') {
        enqueueTask(transaction, message, this.services.clock());
        continue;
      }
      const verdict: Verdict | undefined =
        'failure' in item ? { kind: 'failed', failure: item.failure } : verdicts.next().value;
      if (!verdict) return { end: message.position - 1, handled };
      if (verdict.kind === 'failed' && mustWait(verdict.failure))
        return { end: message.position - 1, handled, obstacle: verdict.failure };
      const addressee = {
        kind: message.recipient === null ? 'reaction' : 'sent',
        capability: this.capability,
      } as const;
      handled.push(settle(this.services, transaction, { addressee, message, verdict, job }));
    }
    return { end, handled };
  }
}
