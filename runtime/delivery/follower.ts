import type { Obstacle } from '../jobs/inbound.js';
import type { Peers } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import { Conflict, Refused } from '../stores/errors.js';
import { type Cursor, OWN } from '../stores/own-tables.js';
import type { Stored } from '../stores/store.js';
import { transact } from '../transaction/transact.js';
import type { Transaction } from '../transaction/transaction.js';
import { RunLength } from './run-length.js';

class Overtaken extends Error {}

/** A consumer or a view: it reads the log in order, and its cursor moves in the commit that has the effects. */
export abstract class Follower {
  /** The stored cursor, as last seen. */
  cursor: Cursor = { position: -1 };
  private reached = -1;
  /** The era in which `reached` holds; unset after `forget`. */
  private era: number | undefined = 0;
  private readonly runLength = new RunLength();
  private running: Promise<Obstacle | undefined> | undefined;

  constructor(
    protected readonly services: Services,
    /** The key of its cursor. */
    readonly key: string,
    /** For logs. */
    readonly label: string,
  ) {}

  /**
   * Nothing up to here is left for it; -1 while that is unknown. It runs ahead of the stored cursor over messages
   * that are of no concern to it, so that those cost no write.
   */
  get position(): number {
    return this.era === this.services.era() ? this.reached : -1;
  }

  get busy(): boolean {
    return this.running !== undefined;
  }

  /** Whether its position may be saved when it has handled nothing. */
  get savesIdleProgress(): boolean {
    return true;
  }

  /** What it must stop at. */
  abstract topics(peers: Peers): string[];

  /** Handles one run of at most `limit` messages, or joins the run that is under way. */
  step(head: number, peers: Peers, limit = Infinity): Promise<Obstacle | undefined> {
    this.running ??= this.runLength
      .run((length) => this.stepAlone(head, peers, Math.min(limit, length)))
      .finally(() => {
        this.running = undefined;
      });
    return this.running;
  }

  /** Takes in the stored cursor, which other processes move too. */
  adopt(cursor: Cursor): void {
    this.reached = cursor.build === this.cursor.build ? Math.max(this.reached, cursor.position) : cursor.position;
    this.cursor = cursor;
  }

  /** Passes messages that are of no concern to it. */
  skipTo(position: number): void {
    this.reached = Math.max(this.reached, position);
  }

  /** Distrusts its position until a step that begins after this has read the stored cursor. */
  forget(): void {
    this.era = undefined;
  }

  protected abstract advance(stored: Stored, head: number, peers: Peers, limit: number): Promise<Obstacle | undefined>;

  /** Commits `work` together with the cursor's move from `stored` to the position that `work` gives. */
  protected async commitMove<T extends { readonly end: number }>(
    stored: Stored,
    work: (transaction: Transaction) => Promise<T>,
    guessing = false,
  ): Promise<T> {
    const from = stored.value as Cursor;
    const onConflict = ({ stale }: Conflict): void => {
      if (stale?.table === OWN.cursors || this.services.stopping.aborted) throw new Overtaken();
    };
    const done = await transact(
      this.services,
      async (transaction) => {
        // If it is wanted, this run holds its lock, and may see that it has moved.
        transaction.assume(OWN.cursors, this.key, stored);
        await transaction.get(OWN.cursors, this.key);
        if (transaction.entry(OWN.cursors, this.key).stored?.version !== stored.version)
          throw new Conflict({ table: OWN.cursors, key: this.key });
        const result = await work(transaction);
        if (result.end > from.position) transaction.set(OWN.cursors, this.key, { ...from, position: result.end });
        return result;
      },
      { onConflict, guessing },
    );
    this.adopt({ ...from, position: Math.max(from.position, done.end) });
    return done;
  }

  private async stepAlone(head: number, peers: Peers, limit: number): Promise<Obstacle | undefined> {
    [this.reached, this.era] = [this.position, this.services.era()];
    const [stored] = await this.services.store.load([{ table: OWN.cursors, key: this.key }]);
    if (!stored) throw new Refused(`The cursor of ${this.label} is gone from the database. Restart this process.`);
    this.adopt(stored.value as Cursor);
    if (this.position < 0 || this.position >= head) return undefined;
    try {
      return await this.advance(stored, head, peers, limit);
    } catch (error) {
      if (error instanceof Overtaken) return undefined;
      throw error;
    }
  }
}
