import type { Locate } from '../delivery/consumer.js';
import { Delivery } from '../delivery/delivery.js';
import { Views } from '../delivery/views.js';
import { GroupCommit } from '../dispatch/group-commit.js';
import { Queries } from '../dispatch/queries.js';
import type { Job, Verdict } from '../jobs/job.js';
import { Retries } from '../operations/retries.js';
import type { Presence } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import type { Shares } from '../tasks/shares.js';
import { Tasks } from '../tasks/tasks.js';
import { Ticks } from '../timers/ticks.js';
import { RunLength } from '../transaction/retry.js';

/** What the partitions of one runtime have in common, beside their services. */
export interface Common {
  readonly presence: Presence;
  readonly shares: Shares;
  readonly locate: Locate;
}

/** All that works on one schema. Without tenancy, or with one partition, there is only the base. */
export class Partition {
  readonly views: Views;
  readonly delivery: Delivery;
  readonly ticks: Ticks;
  readonly timerRun = new RunLength();
  readonly tasks: Tasks;
  readonly retries: Retries;
  private readonly groupCommit: GroupCommit;
  private readonly queries: Queries;

  constructor(
    readonly services: Services,
    { presence, shares, locate }: Common,
    others?: () => readonly Views[],
  ) {
    this.views = new Views(services, presence, others);
    this.delivery = new Delivery(services, presence, this.views, locate);
    this.ticks = new Ticks(services, presence);
    this.tasks = new Tasks(services, presence, this.views, shares);
    this.retries = new Retries(this.delivery);
    this.groupCommit = new GroupCommit(services);
    this.queries = new Queries(services);
  }

  /** A caller's command or query. */
  run(job: Job): Promise<Verdict> {
    const { kind, fresh } = job.handler;
    return this.views.reading([job], fresh === false ? 0 : 'head', () =>
      (kind === 'query' ? this.queries : this.groupCommit).submit(job),
    );
  }
}
