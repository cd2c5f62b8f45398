import type { Unmet } from './expectation.js';

export interface FailureDetails {
  /** What the user's code threw, so that its own stack is shown. */
  readonly cause?: unknown;
  readonly footer?: string | undefined;
}

/** Test runners print a diff of an error's `expected` and `actual`. */
export class ExpectationError extends Error {
  override readonly name: string = 'ExpectationError';
  readonly expected: unknown;
  readonly actual: unknown;

  constructor(heading: string, unmet: readonly Unmet[], { cause, footer }: FailureDetails = {}) {
    const problems = new Set(unmet.flatMap((each) => each.problems));
    const lines = [heading, ...[...problems].map((problem) => `  - ${problem}`), ...(footer ? [footer] : [])];
    super(lines.join('\n'), cause === undefined ? undefined : { cause });
    const compared = unmet.filter(({ expected, actual }) => expected !== undefined || actual !== undefined);
    if (compared.length === 0) return;
    this.expected = Object.fromEntries(compared.map(({ key, expected }) => [key, expected]));
    this.actual = Object.fromEntries(compared.map(({ key, actual }) => [key, actual]));
  }
}
