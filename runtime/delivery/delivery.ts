import type { Obstacle } from '../jobs/inbound.js';
import type { Peers, Presence } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import { type Cursor, OWN } from '../stores/own-tables.js';
import { LOG_WINDOW } from '../stores/scan.js';
import { recipientOf } from '../stores/store.js';
import { groupBy } from '../support/objects.js';
import { transact } from '../transaction/transact.js';
import { Consumer } from './consumer.js';
import type { Follower } from './follower.js';
import type { Views } from './views.js';

/** The rest of the pool stays free for commands. */
export const FOLLOWERS_AT_ONCE = 4;

export interface Backlog {
  readonly head: number;
  readonly peers: Peers;
  /** The followers that may have work, the one that waited longest first. */
  readonly behind: readonly Follower[];
}

/** All consumers and views of a runtime. One look at the log serves them all, however many are idle. */
export class Delivery {
  readonly consumers = new Map<string, Consumer>();
  /** In the order of their turns. */
  private readonly followers: Set<Follower>;
  private readonly reported = new WeakMap<Follower, number>();

  constructor(
    readonly services: Services,
    readonly presence: Presence,
    readonly views: Views,
  ) {
    this.followers = new Set(views.projectors.values());
    for (const { name } of services.catalog.registry.capabilities) this.addConsumer(name);
  }

  /** Takes in the stored cursors, by key. */
  adopt(cursors: ReadonlyMap<string, Cursor>): void {
    for (const capability of [...cursors.keys()].map(recipientOf)) if (capability) this.addConsumer(capability);
    for (const follower of this.followers) {
      const cursor = cursors.get(follower.key);
      if (cursor && follower.position < 0) follower.adopt(cursor);
    }
  }

  async backlog(ready: (follower: Follower) => boolean): Promise<Backlog> {
    const head = await this.services.head();
    const isBehind = (follower: Follower): boolean => follower.position < head && ready(follower);
    if (![...this.followers].some(isBehind)) return { head, peers: this.presence.lastSeen, behind: [] };

    // After the head, so that any process that announced itself before one of these messages is seen.
    const peers = await this.presence.peers();
    const idle = [...this.followers].filter(
      (follower) => isBehind(follower) && !follower.busy && follower.position >= 0,
    );
    const unconcerned = new Set<Follower>();
    for (const [from, group] of groupBy(idle, ({ position }) => position)) {
      if (group.length < 2) continue;
      const upTo = Math.min(head, from + LOG_WINDOW * 5);
      const topics = await this.services.store.topics(from, upTo);
      for (const follower of group) {
        if (follower.position !== from || follower.busy || follower.topics(peers).some((topic) => topics.has(topic)))
          continue;
        follower.skipTo(upTo);
        unconcerned.add(follower);
      }
    }
    const behind = [...this.followers].filter(isBehind);
    const concerned = behind.filter((follower) => !unconcerned.has(follower));
    // Those that skipped a window skip the next one together, unless that leaves nothing to call this again.
    return { head, peers, behind: concerned.length > 0 ? concerned : behind.slice(0, 1) };
  }

  async step(follower: Follower, { head, peers }: Backlog): Promise<Obstacle | undefined> {
    this.followers.delete(follower);
    this.followers.add(follower);
    const obstacle = await follower.step(head, peers);
    if (!obstacle || this.reported.get(follower) === follower.position) return obstacle;
    this.reported.set(follower, follower.position);
    if (obstacle === 'peer') this.services.hints.tellOthers('log');
    else
      this.services.log({
        level: 'warn',
        message: `${follower.label} waits for code that can read what is stored`,
        details: { reason: obstacle.cause },
      });
    return obstacle;
  }

  /** Stores the progress over messages that concerned nobody, so that a restart need not look at them again. */
  async saveProgress(): Promise<void> {
    const isAhead = (follower: Follower): boolean =>
      follower.savesIdleProgress && !follower.busy && follower.position > Math.max(0, follower.cursor.position);
    // Finds out whether the positions still hold.
    if ([...this.followers].some(isAhead)) await this.services.head();
    const ahead = [...this.followers]
      .filter(isAhead)
      .map((follower) => ({ follower, position: follower.position, build: follower.cursor.build }));
    if (ahead.length === 0) return;
    await transact(this.services, async (transaction) => {
      for (const { follower } of ahead) transaction.want(transaction.entry(OWN.cursors, follower.key));
      for (const { follower, position, build } of ahead) {
        const cursor = await transaction.get<Cursor>(OWN.cursors, follower.key);
        if (cursor && cursor.build === build && cursor.position < position)
          transaction.set(OWN.cursors, follower.key, { ...cursor, position });
      }
    });
    for (const { follower, position, build } of ahead) {
      if (follower.cursor.build === build && follower.cursor.position < position)
        follower.cursor = { ...follower.cursor, position };
    }
  }

  private addConsumer(capability: string): void {
    if (this.consumers.has(capability)) return;
    const consumer = new Consumer(this.services, capability, this.views);
    this.consumers.set(capability, consumer);
    this.followers.add(consumer);
  }
}
