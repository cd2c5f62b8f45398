import { asFailure, type Failure } from '../decide/failure.js';
import type { Obstacle, Opened } from '../jobs/inbound.js';
import type { Peers } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import { Conflict, Refused } from '../stores/errors.js';
import { type Cursor, OWN } from '../stores/own-tables.js';
import { loadOne, nextMessages } from '../stores/scan.js';
import type { LoggedMessage, Stored } from '../stores/store.js';
import { commitOrHalve, RunLength } from '../transaction/retry.js';
import { transact } from '../transaction/transact.js';
import type { Transaction } from '../transaction/transaction.js';

/** What a process knows of a follower's place in the log. */
export interface Progress {
  /** The stored cursor, as last seen. */
  readonly cursor: Cursor;
  /** Nothing up to here is left to do. It runs ahead of the cursor over others' messages, so that those cost no write. */
  readonly position: number;
}

type Knowledge = { readonly state: 'unknown' } | (Progress & { readonly state: 'known'; readonly timeline: number });

/** A message with the work of handling it, or with the reason why it can only become a dead letter. */
export type Item<Work> = { readonly message: LoggedMessage } & (
  | { readonly value: Work }
  | { readonly failure: Failure }
);

/** The messages that one commit handles. */
export interface Run<Work> {
  readonly from: Stored<Cursor>;
  readonly items: readonly Item<Work>[];
  /** Where the cursor stands once they are all handled. */
  readonly end: number;
}

/** Another process moved the cursor first, or this one is stopping, so the run is dropped. */
class RunDropped extends Error {}

/** A consumer or a view: it reads the log in order, and its cursor moves in the commit that has the effects. */
export abstract class Follower<Work = unknown> {
  private knowledge: Knowledge = { state: 'unknown' };
  private readonly runLength = new RunLength();
  private running: Promise<Obstacle | undefined> | undefined;

  constructor(
    protected readonly services: Services,
    /** The key of its cursor. */
    readonly key: string,
    /** For logs. */
    readonly label: string,
  ) {}

  /** Undefined until the cursor has been read, and again after `forget` or once the database has gone back in time. */
  get progress(): Progress | undefined {
    const { knowledge } = this;
    return knowledge.state === 'known' && knowledge.timeline === this.services.timeline() ? knowledge : undefined;
  }

  get busy(): boolean {
    return this.running !== undefined;
  }

  /** Whether its position may be saved when it has handled nothing. */
  get savesIdleProgress(): boolean {
    return true;
  }

  isBehind(position: number): boolean {
    return (this.progress?.position ?? -1) < position;
  }

  /** The topics of the messages that it must stop at. */
  abstract topics(peers: Peers): string[];

  /** Handles one run of messages, or joins the run that is under way. */
  step(head: number, peers: Peers): Promise<Obstacle | undefined> {
    this.running ??= this.runLength
      .run((limit) => this.stepAlone(head, peers, limit))
      .finally(() => {
        this.running = undefined;
      });
    return this.running;
  }

  /** Takes in the stored cursor, which other processes move too. */
  adopt(cursor: Cursor): Progress {
    const known = this.progress;
    const position = Math.max(cursor.position, known && known.cursor.build === cursor.build ? known.position : 0);
    this.knowledge = { state: 'known', timeline: this.services.timeline(), cursor, position };
    return this.knowledge;
  }

  /** Passes messages that are of no concern to it. */
  skipTo(position: number): void {
    if (this.knowledge.state === 'known' && position > this.knowledge.position)
      this.knowledge = { ...this.knowledge, position };
  }

  /** Drops what it knows, until a step that begins after this has read the stored cursor. */
  forget(): void {
    this.knowledge = { state: 'unknown' };
  }

  /** Gives the work that a message means for it, or undefined if there is none. */
  protected abstract open(
    message: LoggedMessage,
    cursor: Cursor,
    peers: Peers,
  ): Opened<Work> | undefined | Promise<Opened<Work>>;

  /** Commits a run, or as much of it as fits, with `commitMove`. */
  protected abstract handle(run: Run<Work>): Promise<Obstacle | undefined>;

  /** Commits `work` together with the cursor's move to the position that `work` gives. */
  protected async commitMove<T extends { readonly end: number }>(
    from: Stored<Cursor>,
    work: (transaction: Transaction) => Promise<T>,
    guessing = false,
  ): Promise<T> {
    const onConflict = ({ stale }: Conflict): void => {
      if (stale?.table === OWN.cursors || this.services.stopping.aborted) throw new RunDropped();
    };
    const done = await transact(
      this.services,
      async (transaction) => {
        // After a conflict the cursor is locked and loaded afresh, which may show that another process has moved it.
        transaction.assume(OWN.cursors, this.key, from);
        await transaction.get(OWN.cursors, this.key);
        if (transaction.entry(OWN.cursors, this.key).stored?.version !== from.version)
          throw new Conflict({ table: OWN.cursors, key: this.key });
        const result = await work(transaction);
        if (result.end > from.value.position)
          transaction.set(OWN.cursors, this.key, { ...from.value, position: result.end });
        return result;
      },
      { onConflict, guessing },
    );
    if (this.progress) this.adopt({ ...from.value, position: Math.max(from.value.position, done.end) });
    return done;
  }

  private async stepAlone(head: number, peers: Peers, limit: number): Promise<Obstacle | undefined> {
    const [before, timeline] = [this.knowledge, this.services.timeline()];
    const from = await loadOne(this.services.store, OWN.cursors, this.key);
    if (!from) throw new Refused(`The cursor of ${this.label} is gone from the database. Restart this process.`);
    // A rebuild or a restore was noticed during the load, which may have come before it.
    const wasForgotten = this.knowledge !== before && this.knowledge.state === 'unknown';
    if (wasForgotten || timeline !== this.services.timeline()) return undefined;
    const { position } = this.adopt(from.value);
    if (position >= head) return undefined;

    const next = await nextMessages(this.services.store, this.topics(peers), position, head, limit);
    let { end } = next;
    let obstacle: Obstacle | undefined;
    const items: Item<Work>[] = [];
    for (const message of next.messages) {
      const opened = await this.open(message, from.value, peers);
      if (opened && 'obstacle' in opened) {
        [end, obstacle] = [message.position - 1, opened.obstacle];
        break;
      }
      if (opened) items.push({ message, ...opened });
    }
    if (items.length > 0) return this.commit({ from, items, end });
    this.skipTo(end);
    return obstacle;
  }

  private async commit({ from, items, end }: Run<Work>): Promise<Obstacle | undefined> {
    const endBefore = (count: number): number => (items[count]?.message.position ?? end + 1) - 1;
    const { message } = items[0] as Item<Work>;
    try {
      return await commitOrHalve(
        items.length,
        (count) => this.handle({ from, items: items.slice(0, count), end: endBefore(count) }),
        (error) => this.handle({ from, items: [{ message, failure: asFailure(error) }], end: endBefore(1) }),
      );
    } catch (error) {
      if (error instanceof RunDropped) return undefined;
      throw error;
    }
  }
}
