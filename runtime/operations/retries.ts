import type { Delivery } from '../delivery/delivery.js';
import { buildOf } from '../jobs/letters.js';
import type { Outcome } from '../spec/outcome.js';
import { OWN } from '../stores/own-tables.js';
import { scan } from '../stores/scan.js';
import { discardLetter, findLetter, retryLetter } from './dead-letters.js';

/**
 * Retries dead letters. Later facts were projected onto a row that lacked a letter's fact, so only a rebuild mends it.
 * That retries all of the view's letters at once, and so it also answers the next retry of each of the others.
 */
export class Retries {
  /** By letter that a rebuild has retried, and whose own retry has not come: the id of its message. */
  private readonly retried = new Map<string, string>();
  private lastRebuild: Promise<unknown> = Promise.resolve();

  constructor(private readonly delivery: Delivery) {}

  /** Whether the letter is, or was until a rebuild, in this partition. */
  async knows(id: string): Promise<boolean> {
    return this.retried.has(id) || (await findLetter(this.delivery, id)) !== undefined;
  }

  async retry(id: string): Promise<Outcome<undefined>> {
    const letter = await findLetter(this.delivery, id);
    const { view } = letter ?? {};
    if (view === undefined && !this.retried.has(id)) return retryLetter(this.delivery, id);
    if (letter && view !== undefined) {
      const isCurrent = this.delivery.views.projectors.get(view)?.key === buildOf(letter).table;
      const rebuilt = this.lastRebuild.then<unknown>(() =>
        isCurrent ? this.rebuildFor(id, view) : discardLetter(this.delivery, id),
      );
      this.lastRebuild = rebuilt.catch(() => {});
      await rebuilt;
    }
    const messageId = letter?.message.id ?? (this.retried.get(id) as string);
    this.retried.delete(id);
    const again = await findLetter(this.delivery, id);
    return again
      ? { ok: false, code: again.code, params: {}, reason: again.reason }
      : { ok: true, id: messageId, result: undefined };
  }

  private async rebuildFor(id: string, view: string): Promise<void> {
    if (this.retried.has(id)) return;
    const { services, views } = this.delivery;
    try {
      for await (const rows of scan(services.store, OWN.letters, { where: { field: 'view', is: 'eq', value: view } }))
        for (const { key, value } of rows) this.retried.set(key, value.message.id);
      await views.rebuild(view);
    } catch (error) {
      this.retried.clear();
      throw error;
    }
  }
}
