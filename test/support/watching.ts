import { isDeepStrictEqual } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import type { Runtime } from '../../runtime/index.js';

export async function commit(runtime: Pick<Runtime, 'dispatch'>, type: string, input: object, options = {}) {
  expect(await runtime.dispatch(type, input, { actor: null, ...options })).toMatchObject({ ok: true });
}

/** Reads a watch for the length of the test. An outcome is given as what it found, as its result, or as its code. */
export function reading(outcomes: AsyncIterator<{ ok: boolean; code?: string; result?: unknown }>) {
  onTestFinished(() => void outcomes.return?.());
  async function next() {
    const { done, value } = await outcomes.next();
    if (done) return 'the end';
    return value.ok ? ('found' in value.result ? value.result.found : value.result) : value.code;
  }
  return {
    next,
    /** Passes over the outcomes before the one that is expected. */
    async until(expected: unknown) {
      for (let found = await next(); !isDeepStrictEqual(found, expected); found = await next())
        if (found === 'the end') throw new Error(`The watch ended before it gave ${JSON.stringify(expected)}.`);
    },
  };
}

export function watching(runtime: Pick<Runtime, 'watch'>, type: string, key?: string, options = {}) {
  return reading(runtime.watch(type, { key }, { actor: null, ...options }));
}
