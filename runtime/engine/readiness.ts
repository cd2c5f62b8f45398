import { messageOf, oneLine } from '../support/text.js';
import { coalesce, within } from '../support/waiting.js';
import type { Engine } from './engine.js';

/** A probe is answered in time, and the build goes on. */
const BUILD_WAIT_MS = 750;

/** Makes `ready()`. A probe only sees false, so the cause is logged, once for each time that it changes. */
export function readiness(engine: Engine, use: (work: () => Promise<void>) => Promise<void>): () => Promise<boolean> {
  const { services } = engine;
  let logged: string | undefined;
  const check = coalesce(async () => {
    await services.store.checkWritable?.();
    await services.head();
    await within(BUILD_WAIT_MS, engine.build(), () => new Error('a view is being built, or upgraded records indexed'));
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
