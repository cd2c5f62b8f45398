import type { LogEntry } from '../api/runtime.js';

const SLOW_MS = 5;
/** A pause of the garbage collector or of the machine makes one run slow, but not so many in a row. */
const IN_A_ROW = 20;

const streaks = new WeakMap<object, number>();

/** Names a handler or projection that is slow every time, once for each such streak. */
export function noteDuration(
  log: (entry: LogEntry) => void,
  handler: { readonly name: string },
  owner: string,
  ms: number,
): void {
  if (ms < SLOW_MS) return void streaks.delete(handler);
  const streak = (streaks.get(handler) ?? 0) + 1;
  streaks.set(handler, streak);
  if (streak !== IN_A_ROW) return;
  log({
    level: 'warn',
    message: `the handler of ${handler.name} in ${owner} is slow, which delays the messages behind it`,
    details: { durationMs: Math.round(ms) },
  });
}
