// The loops that run between `start` and `stop`. A hint wakes a loop at once, and polling covers for a lost hint.
import { setTimeout as sleep, setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { asFailure } from '../decide/failure.js';
import { FOLLOWERS_AT_ONCE } from '../delivery/delivery.js';
import type { Follower } from '../delivery/follower.js';
import { prune } from '../operations/prune.js';
import { oneLine } from '../support/text.js';
import { InFlight, Signal } from '../support/waiting.js';
import { nextTimerAt, releaseTimers } from '../timers/timers.js';
import type { Engine } from './engine.js';

const POLL_MS = { log: 500, timers: 1000, tasks: 1000, progress: 60_000, prune: 60_000 };
/** How long a follower rests after a failure, or at a message that it cannot pass. */
const REST_MS = 250;
/** A step that takes this long gives up its place to other followers. */
const STALLED_AFTER_MS = 1000;
/** When callers commit this often between two looks at the log, the next waits a moment, and takes a longer run. */
const BUSY = { commits: 2, pauseMs: 20 };
const SAME_ERROR_EVERY_MS = 30_000;

export class Background {
  private readonly work = new InFlight();
  /** By follower: when its step began. */
  private readonly stepping = new Map<Follower, number>();
  private readonly restingUntil = new Map<Follower, number>();
  private readonly loggedAt = new Map<string, number>();
  private commitsSeen = 0;
  /** Whether the last look left work undone, which no pause should delay. */
  private backlogged = false;
  /** Whether it found a follower behind, but still in an earlier step. */
  private passedOver = false;

  constructor(private readonly engine: Engine) {}

  start(): void {
    const { services, delivery, tasks, ticks, presence } = this.engine;
    const { signals } = services.hints;
    services.hints.listen();
    this.loop('delivery', signals.log, () => this.deliver());
    this.loop('releasing timers', signals.timers, () => this.release());
    if (services.catalog.registry.capabilities.some((capability) => capability.tasks.length > 0)) {
      this.loop('running tasks', signals.tasks, async () => {
        const dueAt = await tasks.startDue((error) => this.report('running a task', error));
        return Math.min(POLL_MS.tasks, dueAt - services.clock());
      });
    }
    this.loop('saving progress', new Signal(), () => delivery.saveProgress().then(() => POLL_MS.progress));
    this.loop('ending old schedules', new Signal(), async () =>
      ticks.endOthers(await presence.peers()).then(() => POLL_MS.progress),
    );
    this.loop('pruning', new Signal(), () => prune(services).then(() => POLL_MS.prune));
  }

  /** Once `stopping` has aborted. */
  async stopped(): Promise<void> {
    await this.work.settled();
  }

  /** `round` says how long to wait for the signal before the next one. */
  private loop(what: string, signal: Signal, round: () => Promise<number>): void {
    const { stopping } = this.engine.services;
    stopping.addEventListener('abort', () => signal.raise());
    const run = async (): Promise<void> => {
      while (!stopping.aborted) {
        const waitMs = await round().catch((error: unknown) => {
          this.report(what, error);
          return REST_MS * 2;
        });
        if (waitMs > 0) await signal.wait(waitMs);
        // The embedded and memory stores never yield to the event loop by themselves.
        await yieldToEventLoop();
      }
    };
    void this.work.track(run());
  }

  private async deliver(): Promise<number> {
    const { delivery, services } = this.engine;
    const isReady = (follower: Follower): boolean => {
      this.passedOver ||= this.stepping.has(follower);
      return !this.stepping.has(follower) && (this.restingUntil.get(follower) ?? 0) <= performance.now();
    };
    if (services.hints.callersCommits - this.commitsSeen >= BUSY.commits && !this.backlogged) await sleep(BUSY.pauseMs);
    this.commitsSeen = services.hints.callersCommits;
    [this.backlogged, this.passedOver] = [false, false];
    const backlog = await delivery.backlog(isReady);
    const moving = [...this.stepping].filter(
      ([{ metLock }, since]) => !metLock && performance.now() - since < STALLED_AFTER_MS,
    ).length;
    this.backlogged ||= backlog.behind.length > FOLLOWERS_AT_ONCE - moving;
    for (const follower of services.stopping.aborted
      ? []
      : backlog.behind.slice(0, Math.max(0, FOLLOWERS_AT_ONCE - moving))) {
      this.stepping.set(follower, performance.now());
      const step = delivery
        .step(follower, backlog)
        .catch((error: unknown) => {
          this.report(`delivery to ${follower.label}`, error);
          return 'failed';
        })
        .then((obstacle) => {
          this.stepping.delete(follower);
          if (obstacle) this.restingUntil.set(follower, performance.now() + REST_MS);
          else this.backlogged ||= follower.isBehind(backlog.head);
          // The last look left work undone, and no new commit may come to wake the loop for it.
          if (this.backlogged || this.passedOver) services.hints.signals.log.raise();
        });
      void this.work.track(step);
    }
    return POLL_MS.log;
  }

  private async release(): Promise<number> {
    const { services, ticks, timerRun } = this.engine;
    await ticks.sendDue();
    const nextAt = await nextTimerAt(services);
    if (nextAt <= services.clock()) await timerRun.run((length) => releaseTimers(services, length));
    return Math.min(POLL_MS.timers, Math.min(nextAt, ticks.nextAt) - services.clock());
  }

  /** An outage is logged now and then, and not at every try. */
  private report(what: string, error: unknown): void {
    const now = performance.now();
    if (now - (this.loggedAt.get(what) ?? -Infinity) < SAME_ERROR_EVERY_MS) return;
    this.loggedAt.set(what, now);
    const { code, detail } = asFailure(error);
    this.engine.services.log({
      level: 'error',
      message: `${what} failed, and will be tried again`,
      details: { code, reason: oneLine(detail) },
    });
  }
}
