import type { Overseer } from '../stores/store.js';
import type { Services } from './services.js';

/** Logs what a migration waits for, and ends the wait when the runtime stops. */
export function overseerOf({ stopping, log }: Services): Overseer {
  return {
    stopping,
    onWait: (what, blockedBy, waitedSeconds) =>
      log({
        level: 'warn',
        message: `the migration is waiting to ${what}`,
        details: { waitedSeconds, blockedBy: blockedBy.map((session) => ({ ...session })) },
      }),
  };
}
