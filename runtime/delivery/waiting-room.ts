import { Failure } from '../decide/failure.js';
import type { Services } from '../services/services.js';

/** A wait that lasts this long is more than a moment's lag. */
const LONG_MS = 250;
/** While waits are long, no more callers than this join them, so that they cannot fill the server. */
const MOST_WAITING = 100;
const SAME_WARNING_EVERY_MS = 30_000;

/** Bounds how long, and how many, callers wait for one view or one collection's indexes. */
export class WaitingRoom {
  private waiting = 0;
  private waitingLong = 0;
  private warnedAt = -Infinity;

  constructor(
    private readonly services: Services,
    private readonly cause: string,
  ) {}

  /** `join` starts the wait, and gives the way to leave it. */
  wait<T>(
    signal: AbortSignal | undefined,
    join: (resolve: (value: T) => void, reject: (error: unknown) => void) => () => void,
  ): Promise<T> {
    const { timeoutMs } = this.services.store;
    return new Promise((resolve, reject) => {
      if (signal?.aborted || (this.waitingLong > 0 && this.waiting >= MOST_WAITING)) throw this.refusal(signal);
      let isLong = false;
      let timer: NodeJS.Timeout | undefined;
      const end = (settle: () => void): void => {
        this.waiting--;
        this.waitingLong -= Number(isLong);
        clearTimeout(timer);
        signal?.removeEventListener('abort', giveUp);
        leave();
        settle();
      };
      const giveUp = (): void => end(() => reject(this.refusal(signal)));
      this.waiting++;
      signal?.addEventListener('abort', giveUp);
      if (timeoutMs !== undefined) {
        timer = setTimeout(() => {
          isLong = true;
          this.waitingLong++;
          timer = setTimeout(giveUp, timeoutMs / 2 - LONG_MS);
        }, LONG_MS);
      }
      const leave = join(
        (value) => end(() => resolve(value)),
        (error) => end(() => reject(error)),
      );
    });
  }

  private refusal(signal: AbortSignal | undefined): Failure {
    if (!signal?.aborted) this.warn();
    return new Failure('unavailable', `${this.cause}; try again`);
  }

  private warn(): void {
    if (performance.now() - this.warnedAt < SAME_WARNING_EVERY_MS) return;
    this.warnedAt = performance.now();
    this.services.log({ level: 'warn', message: `readers are turned away, as ${this.cause}` });
  }
}
