import { setTimeout as sleep } from 'node:timers/promises';

/** Polls for what raises no event, such as a row of pg_stat_activity. The limit only ends a hung test. */
export async function until<T>(what: string, look: () => T | Promise<T>, longestMs = 90_000) {
  const deadline = performance.now() + longestMs;
  for (let pause = 2; performance.now() < deadline; pause = Math.min(pause * 2, 100)) {
    const found = await look();
    if (found) return found;
    await sleep(pause);
  }
  throw new Error(`Gave up waiting until ${what}.`);
}

export function signal<T = void>() {
  let raise!: (value: T) => void;
  const raised = new Promise<T>((resolve) => {
    raise = resolve;
  });
  return { raised, raise };
}

/** A promise that can be asked whether it has settled. */
export function watch<T>(promise: Promise<T>) {
  const watched = Object.assign(promise, { settled: false });
  const settle = () => {
    watched.settled = true;
  };
  promise.then(settle, settle);
  return watched;
}

export function range(length: number) {
  return Array.from({ length }, (_, at) => at);
}
