import type { Status } from '../api/runtime.js';
import type { Delivery } from '../delivery/delivery.js';
import type { Follower } from '../delivery/follower.js';
import { type Cursor, OWN } from '../stores/own-tables.js';
import { countAll, LOG_WINDOW, readAll } from '../stores/scan.js';

/** Counts, for each follower, the messages of its topics between its position and the head, in one pass over the log. */
async function lags(
  { services, presence }: Delivery,
  followers: readonly Follower[],
  cursors: ReadonlyMap<string, Cursor>,
  head: number,
): Promise<Map<Follower, number>> {
  const starts = followers.map((follower) => {
    const stored = cursors.get(follower.key);
    const { progress } = follower;
    const known = progress && stored?.build === progress.cursor.build ? progress.position : 0;
    return {
      follower,
      from: Math.min(head, Math.max(stored?.position ?? 0, known)),
      topics: new Set(follower.topics(presence.lastSeen)),
    };
  });
  const lag = new Map(followers.map((follower) => [follower, 0]));
  for (let from = Math.min(head, ...starts.map((start) => start.from)); from < head; ) {
    const upTo = Math.min(
      head,
      from + LOG_WINDOW * 25,
      ...starts.map((start) => start.from).filter((start) => start > from),
    );
    for (const [topic, count] of await services.store.topics(from, upTo)) {
      for (const start of starts) {
        if (start.from <= from && start.topics.has(topic))
          lag.set(start.follower, (lag.get(start.follower) ?? 0) + count);
      }
    }
    from = upTo;
  }
  return lag;
}

export async function status(delivery: Delivery): Promise<Status> {
  const { services, views } = delivery;
  const { store } = services;
  const consumers = [...delivery.consumers.values()];
  const projectors = [...views.projectors.values()];
  for (let tries = 1; ; tries++) {
    const timers = await countAll(store, OWN.timers);
    const head = await services.head();
    const lag = await lags(delivery, [...consumers, ...projectors], await readAll(store, OWN.cursors), head);
    const found: Status = {
      consumers: consumers
        .map((consumer) => ({ capability: consumer.capability, lag: lag.get(consumer) ?? 0 }))
        .filter(({ capability, lag }) => lag > 0 || services.catalog.reactions.has(capability)),
      views: projectors.map((projector) => ({ name: projector.view.spec.name, lag: lag.get(projector) ?? 0 })),
      timers,
      tasks: await countAll(store, OWN.tasks),
      deadLetters: await countAll(store, OWN.letters),
    };
    // Work moves from place to place while it is counted. "Nothing is waiting" is said only if none came meanwhile.
    const looksIdle = found.tasks === 0 && [...lag.values()].every((waiting) => waiting === 0);
    if (!looksIdle || tries === 3 || (await services.head()) === head) return found;
  }
}
