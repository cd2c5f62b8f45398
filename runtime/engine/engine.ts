import type { BuildProgress, RuntimeOptions } from '../api/runtime.js';
import { Delivery } from '../delivery/delivery.js';
import { createViews } from '../delivery/rebuild.js';
import { Views } from '../delivery/views.js';
import { Dispatcher } from '../dispatch/dispatcher.js';
import { migrate, type Role } from '../releases/migrate.js';
import { Presence } from '../releases/presence.js';
import { deployRules } from '../rules/deploy.js';
import { createServices, type Seams, type Services } from '../services/services.js';
import { StoreFailed } from '../stores/errors.js';
import { within } from '../support/waiting.js';
import { Tasks } from '../tasks/tasks.js';
import { Ticks } from '../timers/ticks.js';
import { RunLength } from '../transaction/retry.js';

const LOG_PROGRESS_EVERY_MS = 5000;

/** What the `atlas` command knows of the code that it runs, and a plain `createRuntime` does not. */
export interface Origin {
  /** A digest of all of it. */
  readonly code?: string;
  /** With `migrate: false`, it may run only if it is the code that is deployed now. */
  readonly operates?: boolean;
}

/** The parts of one runtime. `createRuntime` is its public face; scenarios and simulation step the parts themselves. */
export class Engine {
  readonly services: Services;
  readonly presence: Presence;
  readonly views: Views;
  readonly delivery: Delivery;
  readonly ticks: Ticks;
  readonly timerRun = new RunLength();
  readonly tasks: Tasks;
  readonly dispatcher: Dispatcher;
  private readonly stopping = new AbortController();
  private readonly leaveStore: () => Promise<void>;
  private readonly role: Role;
  private opened = false;
  private migrating: Promise<void> | undefined;
  private building: Promise<void> | undefined;

  constructor(options: RuntimeOptions, { code, operates, ...seams }: Partial<Seams> & Origin = {}) {
    this.services = createServices(options, this.stopping.signal, seams);
    this.presence = new Presence(this.services, code);
    this.views = new Views(this.services, this.presence);
    this.delivery = new Delivery(this.services, this.presence, this.views);
    this.ticks = new Ticks(this.services, this.presence);
    this.tasks = new Tasks(this.services, this.presence, this.views);
    this.dispatcher = new Dispatcher(this.services, this.views, () => this.openingInTime());
    this.role = (options.migrate ?? true) ? 'deploy' : operates ? 'operate' : 'join';
    this.leaveStore = options.store.retain();
  }

  /** Undefined once the runtime is ready for use. After a failure, the next use tries again. */
  opening(): Promise<void> | undefined {
    if (this.stopping.signal.aborted) return Promise.reject(new StoreFailed('the runtime has been stopped'));
    return this.opened ? this.services.clockSettling() : (this.migrating ?? this.migrate(this.role));
  }

  /** A migration may take long, say to build an index. It goes on, but a caller waits only for the store's time limit. */
  private openingInTime(): Promise<void> | undefined {
    const opening = this.opening();
    const { timeoutMs } = this.services.store;
    if (!opening || timeoutMs === undefined) return opening;
    return within(timeoutMs, opening, () => new StoreFailed(`the database was not ready within ${timeoutMs} ms`, true));
  }

  /** With `builds`, views are built before the release is recorded, since from then on old processes wait for its reactions. */
  migrate(role: Role, builds = false, onProgress = this.progressLogger()): Promise<void> {
    const prepare = async (): Promise<void> => {
      await deployRules(this.services, onProgress);
      await createViews(this.services);
      if (builds) await this.views.build(onProgress);
    };
    const run = async (): Promise<void> => {
      const isNew = await migrate(this.services, this.presence, role, prepare);
      if (role === 'deploy') await this.ticks.deploy();
      if (isNew) await this.views.removeOutdatedLetters();
      await this.delivery.open();
      this.opened = true;
    };
    const migrating = (this.migrating?.then(run, run) ?? run()).finally(() => {
      if (this.migrating === migrating) this.migrating = undefined;
    });
    this.migrating = migrating;
    return migrating;
  }

  /** Builds new views and indexes upgraded records, once. */
  build(): Promise<void> {
    this.building ??= this.views.build(this.progressLogger()).catch((error: unknown) => {
      this.building = undefined;
      throw error;
    });
    return this.building;
  }

  private progressLogger(): (progress: BuildProgress) => void {
    let loggedAt = performance.now();
    return ({ kind, name, done, total }) => {
      if (performance.now() - loggedAt < LOG_PROGRESS_EVERY_MS) return;
      loggedAt = performance.now();
      this.services.log({
        level: 'warn',
        message: `the ${kind} ${name} is still being prepared`,
        details: { done, total },
      });
    };
  }

  /** Stops intake. What is in flight goes on. */
  halt(): void {
    this.stopping.abort();
  }

  /** To be called once nothing is in flight. Its last writes only save others work, so it succeeds without them too. */
  async close(): Promise<void> {
    this.halt();
    this.services.hints.close();
    await this.views.stopped();
    this.services.repeats.close();
    await Promise.allSettled([this.delivery.saveProgress(), this.presence.withdraw()]);
    await this.leaveStore();
  }
}
