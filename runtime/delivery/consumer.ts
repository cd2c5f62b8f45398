import { asFailure, Failure } from '../decide/failure.js';
import { checksAllReads } from '../decide/handler.js';
import { Secrets } from '../decide/secrets.js';
import { decideBatch } from '../jobs/batch.js';
import { type Obstacle, openJob } from '../jobs/inbound.js';
import { type Job, trace, type Verdict } from '../jobs/job.js';
import { type Letter, logLetter, writeLetter } from '../jobs/letters.js';
import type { Peers } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import { StoreRejected } from '../stores/errors.js';
import { nextMessages } from '../stores/scan.js';
import { commandTopic, type LoggedMessage, type Stored } from '../stores/store.js';
import { own } from '../support/objects.js';
import type { Transaction } from '../transaction/transaction.js';
import { Follower } from './follower.js';
import { enqueueTask } from './task-records.js';
import { assertWhole } from './view-builds.js';
import type { Views } from './views.js';

interface Delivery {
  readonly message: LoggedMessage;
  readonly job?: Job;
  /** Set when the message fails without being decided. */
  readonly failure?: Failure;
}

interface Run {
  readonly end: number;
  readonly obstacle?: Obstacle | undefined;
  readonly delivered: readonly (Delivery & { readonly verdict: Verdict; readonly letter?: Letter })[];
}

/** A task is only queued here, and decides nothing. */
function jobsToDecide(deliveries: readonly Delivery[]): Job[] {
  return deliveries.flatMap(({ job }) => (job && job.handler.kind !== 'task' ? [job] : []));
}

/** Newer code may yet read it, so the message waits. Any other failure would only repeat. */
function mustWait({ code }: Failure): boolean {
  return code === 'record-unreadable';
}

/** Delivers to one capability: the facts that it reacts to, and the commands and tasks that are sent to it. */
export class Consumer extends Follower {
  constructor(
    services: Services,
    readonly capability: string,
    private readonly views: Views,
  ) {
    super(services, commandTopic(capability), capability);
  }

  /** A capability that this code lacks has a consumer only for the commands that were sent to it before it went. */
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

  protected async advance(stored: Stored, head: number, peers: Peers, limit: number): Promise<Obstacle | undefined> {
    const next = await nextMessages(this.services.store, this.topics(peers), this.position, head, limit);
    let { end } = next;
    let obstacle: Obstacle | undefined;
    const deliveries: Delivery[] = [];
    for (const message of next.messages) {
      if (message.recipient === null && message.position <= (own(this.cursor.since, message.type) ?? 0)) continue;
      const opened = openJob(this.services, this.capability, message, peers);
      if ('obstacle' in opened) {
        [end, obstacle] = [message.position - 1, opened.obstacle];
        break;
      }
      if (message.depth > this.services.maxDepth) {
        const cause = `it is ${message.depth} causes deep, past the maxDepth of ${this.services.maxDepth}`;
        deliveries.push({ message, failure: new Failure('depth-exceeded', cause) });
      } else deliveries.push('value' in opened ? { message, job: opened.value } : { message, failure: opened.failure });
    }
    if (deliveries.length > 0) return this.deliver(stored, deliveries, end);
    this.skipTo(end);
    return obstacle;
  }

  private async deliver(stored: Stored, deliveries: readonly Delivery[], end: number): Promise<Obstacle | undefined> {
    const startedAt = performance.now();
    const handlers = jobsToDecide(deliveries).map(({ handler }) => handler);
    let run: Run;
    try {
      run = await this.views.reading(handlers, deliveries.at(-1)?.message.position ?? end, (builds) =>
        this.commitMove(
          stored,
          async (transaction) => {
            const decided = await this.decide(transaction, deliveries, end);
            await assertWhole(transaction.session, builds);
            return decided;
          },
          handlers.every(checksAllReads),
        ),
      );
    } catch (error) {
      // A view that cannot be caught up.
      if (error instanceof Failure) return error;
      const [first] = deliveries;
      if (!(error instanceof StoreRejected) || !first || (first.failure && deliveries.length === 1)) throw error;
      // The database refused something that the checks let through. Halving finds whose it is.
      const half =
        deliveries.length > 1
          ? deliveries.slice(0, deliveries.length >> 1)
          : [{ message: first.message, failure: asFailure(error) }];
      return this.deliver(stored, half, (half.at(-1) as Delivery).message.position);
    }
    for (const { message, job, verdict, letter } of run.delivered) {
      if (letter) logLetter(this.services, letter);
      const kind = message.recipient === null ? 'reaction' : 'sent';
      const traced = {
        capability: this.capability,
        message,
        secrets: job?.secrets ?? new Secrets(),
        attempts: job?.attempts ?? 0,
        startedAt,
      };
      trace(
        this.services,
        { kind, ...traced },
        verdict,
        letter ? 'dead-letter' : verdict.kind === 'rejected' ? 'ignored' : 'accepted',
      );
    }
    return run.obstacle;
  }

  private async decide(transaction: Transaction, deliveries: readonly Delivery[], end: number): Promise<Run> {
    const verdicts = (await decideBatch(this.services, transaction, jobsToDecide(deliveries), mustWait)).values();
    const delivered: Run['delivered'][number][] = [];
    for (const delivery of deliveries) {
      const { message, job, failure } = delivery;
      if (job?.handler.kind === 'task') {
        enqueueTask(transaction, message, this.services.clock());
        continue;
      }
      const verdict: Verdict | undefined = failure ? { kind: 'failed', failure } : verdicts.next().value;
      if (!verdict) return { end: message.position - 1, delivered };
      if (verdict.kind !== 'failed') delivered.push({ ...delivery, verdict });
      else if (mustWait(verdict.failure)) return { end: message.position - 1, delivered, obstacle: verdict.failure };
      else {
        const addressee = {
          kind: message.recipient === null ? 'reaction' : 'sent',
          capability: this.capability,
        } as const;
        delivered.push({
          ...delivery,
          verdict,
          letter: writeLetter(this.services, transaction, addressee, message, verdict.failure, job?.secrets),
        });
      }
    }
    return { end, delivered };
  }
}
