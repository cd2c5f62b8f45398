import type { Services } from '../services/services.js';
import { messageOf, oneLine } from '../support/text.js';
import { coalesce } from '../support/waiting.js';

/** Makes `ready()`. A probe only sees false, so the cause is logged, once for each time that it changes. */
export function readiness(
  services: Services,
  use: (work: () => Promise<void>) => Promise<void>,
): () => Promise<boolean> {
  let logged: string | undefined;
  const check = coalesce(async () => {
    await services.store.checkWritable?.();
    await services.head();
  });
  return async () => {
    try {
      await use(check);
      logged = undefined;
      return true;
    } catch (error) {
      const reason = oneLine(messageOf(error));
      if (reason !== logged && !services.stopping.aborted)
        services.log({ level: 'error', message: 'this process is not ready', details: { reason } });
      logged = reason;
      return false;
    }
  };
}
