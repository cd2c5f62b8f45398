// Trouble that many calls meet at once is logged now and then, and not for each of them.
import type { LogEntry } from '../api/runtime.js';
import type { Locked } from '../stores/errors.js';
import { cached } from '../support/objects.js';

type Log = (entry: LogEntry) => void;

const SAME_WARNING_EVERY_MS = 30_000;
const loggedAt = new WeakMap<Log, Map<string, number>>();

export function warnNowAndThen(log: Log, message: string, details: NonNullable<LogEntry['details']>): void {
  const times = cached(loggedAt, log, () => new Map());
  const now = performance.now();
  if (now - (times.get(message) ?? -Infinity) < SAME_WARNING_EVERY_MS) return;
  times.set(message, now);
  log({ level: 'warn', message, details });
}

export function reportLock(log: Log, { message }: Locked): void {
  warnNowAndThen(log, message, {
    reason:
      'what needs it waits, and calls that wait too long are answered unavailable. pg_blocking_pids names the session',
  });
}
