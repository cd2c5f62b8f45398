import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { asFailure } from '../decide/failure.js';
import type { Services } from '../services/services.js';
import { oneLine } from '../support/text.js';
import { InFlight, type Signal } from '../support/waiting.js';

const AFTER_FAILURE_MS = 500;
const SAME_ERROR_EVERY_MS = 30_000;

/** Runs work again and again until the runtime stops, through any failure. */
export class Loops {
  readonly work = new InFlight();
  private readonly loggedAt = new Map<string, number>();

  constructor(private readonly services: Services) {}

  /** `round` says how long to wait for the signal before the next one. */
  add(what: string, signal: Signal, round: () => Promise<number>): void {
    const { stopping } = this.services;
    stopping.addEventListener('abort', () => signal.raise());
    const run = async (): Promise<void> => {
      while (!stopping.aborted) {
        const waitMs = await round().catch((error: unknown) => {
          this.report(what, error);
          return AFTER_FAILURE_MS;
        });
        if (waitMs > 0) await signal.wait(waitMs);
        // The embedded and memory stores never yield to the event loop by themselves.
        await yieldToEventLoop();
      }
    };
    void this.work.track(run());
  }

  /** An outage is logged now and then, and not at every try. */
  report(what: string, error: unknown): void {
    const now = performance.now();
    if (now - (this.loggedAt.get(what) ?? -Infinity) < SAME_ERROR_EVERY_MS) return;
    this.loggedAt.set(what, now);
    const { code, detail } = asFailure(error);
    this.services.log({
      level: 'error',
      message: `${what} failed, and will be tried again`,
      details: { code, reason: oneLine(detail) },
    });
  }
}
