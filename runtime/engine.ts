import type { RuntimeOptions } from './api.js';
import { type Context, createContext, type Seams } from './context.js';
import { Delivery } from './delivery/delivery.js';
import { RunLength } from './delivery/run-length.js';
import { Tasks } from './delivery/tasks.js';
import { Ticks } from './delivery/ticks.js';
import { Views } from './delivery/views.js';
import { Dispatcher } from './dispatch/dispatcher.js';
import { migrate } from './releases/migrate.js';
import { Presence } from './releases/presence.js';
import { StoreFailed } from './stores/errors.js';
import { within } from './support/waiting.js';

/** The parts of one runtime. `createRuntime` is its public face; scenarios and simulation step the parts themselves. */
export class Engine {
  readonly context: Context;
  readonly presence: Presence;
  readonly views: Views;
  readonly delivery: Delivery;
  readonly ticks: Ticks;
  readonly timerRun = new RunLength();
  readonly tasks: Tasks;
  readonly dispatcher: Dispatcher;
  private readonly stopping = new AbortController();
  private readonly leaveStore: () => Promise<void>;
  private readonly createsTables: boolean;
  private opened = false;
  private migrating: Promise<void> | undefined;

  constructor(options: RuntimeOptions, seams: Partial<Seams> = {}) {
    this.context = createContext(options, this.stopping.signal, seams);
    this.presence = new Presence(this.context);
    this.views = new Views(this.context, this.presence);
    this.delivery = new Delivery(this.context, this.presence, this.views);
    this.ticks = new Ticks(this.context);
    this.tasks = new Tasks(this.context, this.presence, this.views);
    this.dispatcher = new Dispatcher(this.context, this.views, () => this.openingInTime());
    this.createsTables = options.migrate ?? true;
    this.leaveStore = options.store.retain();
  }

  /** Undefined once the runtime is ready for use. After a failure, the next use tries again. */
  opening(): Promise<void> | undefined {
    if (this.stopping.signal.aborted) return Promise.reject(new StoreFailed('the runtime has been stopped'));
    return this.opened ? undefined : (this.migrating ?? this.migrate(this.createsTables));
  }

  /** A caller is answered in time, though building an index or waiting for another process's goes on. */
  private openingInTime(): Promise<void> | undefined {
    const opening = this.opening();
    const { timeoutMs } = this.context.store;
    if (!opening || timeoutMs === undefined) return opening;
    return within(timeoutMs, opening, () => new StoreFailed(`the database was not ready within ${timeoutMs} ms`, true));
  }

  migrate(create: boolean): Promise<void> {
    const run = async (): Promise<void> => {
      this.delivery.adopt(await migrate(this.context, this.presence, create));
      await this.ticks.register();
      this.opened = true;
    };
    const migrating = (this.migrating?.then(run, run) ?? run()).finally(() => {
      if (this.migrating === migrating) this.migrating = undefined;
    });
    this.migrating = migrating;
    return migrating;
  }

  /** Stops intake. What is in flight goes on. */
  halt(): void {
    this.stopping.abort();
  }

  /** Once nothing is in flight. The farewells are courtesies: with the database away, stopping still succeeds. */
  async close(): Promise<void> {
    this.halt();
    this.context.hints.close();
    await Promise.allSettled([this.delivery.saveProgress(), this.presence.withdraw()]);
    await this.leaveStore();
  }
}
