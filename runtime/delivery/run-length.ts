import { StoreFailed } from '../stores/errors.js';

export const LARGEST_RUN = 1000;

/** How many messages to take at once. A run that is too heavy to finish in time would never, at the same length. */
export class RunLength {
  private length = LARGEST_RUN;

  async run<T>(work: (length: number) => Promise<T>): Promise<T> {
    try {
      const result = await work(this.length);
      this.length = Math.min(LARGEST_RUN, Math.ceil(this.length * 1.25));
      return result;
    } catch (error) {
      if (error instanceof StoreFailed && error.timedOut) this.length = Math.ceil(this.length / 8);
      throw error;
    }
  }
}
