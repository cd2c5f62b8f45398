import type { View } from '../decide/catalog.js';
import { asFailure, type Failure } from '../decide/failure.js';
import { type Projection, project, rowKeys } from '../decide/project.js';
import { Secrets } from '../decide/secrets.js';
import { type Obstacle, openPayload } from '../jobs/inbound.js';
import { trace, type Verdict } from '../jobs/job.js';
import { type Letter, logLetter, writeLetter } from '../jobs/letters.js';
import type { Peers, Presence } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import { StoreRejected } from '../stores/errors.js';
import { BATCH_BYTES, nextMessages } from '../stores/scan.js';
import type { LoggedMessage, Stored } from '../stores/store.js';
import type { Transaction } from '../transaction/transaction.js';
import { Follower } from './follower.js';

/** A run ends once its facts concern this many rows. */
const MOST_ROWS = 5000;

type Work = { readonly message: LoggedMessage } & (
  | { readonly projection: Projection; readonly fact: unknown; readonly at: string; readonly keys: readonly string[] }
  | { readonly failure: Failure }
);

interface Projected {
  readonly message: LoggedMessage;
  readonly verdict: Verdict;
  readonly letter?: Letter;
}

const PROJECTED: Verdict = { kind: 'accepted', result: undefined, produced: [] };

/** Keeps one view. Having its own position makes a new view, a rebuild and a rolling deploy the same case. */
export class Projector extends Follower {
  constructor(
    services: Services,
    private readonly presence: Presence,
    readonly view: View,
  ) {
    super(services, view.table.name, `the view ${view.spec.name}`);
  }

  /** Names the table's present contents, for the dead letters that belong to them. */
  get buildName(): string {
    return `${this.key}/${this.cursor.build}`;
  }

  topics(): string[] {
    return this.view.spec.on.map(({ name }) => name);
  }

  protected async advance(stored: Stored, head: number, _peers: Peers, limit: number): Promise<Obstacle | undefined> {
    const next = await nextMessages(this.services.store, this.topics(), this.position, head, limit);
    let { end } = next;
    let obstacle: Obstacle | undefined;
    let rows = 0;
    const works: Work[] = [];
    for (const message of next.messages) {
      const work = rows < MOST_ROWS ? await this.open(message) : { obstacle: undefined };
      if ('obstacle' in work) {
        [end, obstacle] = [message.position - 1, work.obstacle];
        break;
      }
      works.push(work);
      rows += 'keys' in work ? work.keys.length : 0;
    }
    if (works.length > 0) return this.commit(stored, works, end);
    this.skipTo(end);
    return obstacle;
  }

  private async open(message: LoggedMessage): Promise<Work | { readonly obstacle: Obstacle }> {
    const { capability, spec: view } = this.view;
    const spec = view.on.find(({ name }) => name === message.type);
    const lineage = this.services.catalog.facts.get(message.type);
    if (!spec || !lineage)
      throw new Error(`The view ${view.name} projects ${message.type}, which nothing in the registry emits.`);
    const opened = await this.presence.confirm((peers) =>
      openPayload(message, lineage, { kind: 'reaction', input: spec.needs }, peers),
    );
    if (!('value' in opened)) return { message, ...opened };
    try {
      const [projection, at] = [{ capability, view, spec }, new Date(message.at).toISOString()];
      return { message, projection, fact: opened.value, at, keys: rowKeys(projection, opened.value, at) };
    } catch (error) {
      return { message, failure: asFailure(error) };
    }
  }

  private async commit(stored: Stored, works: readonly Work[], end: number): Promise<undefined> {
    const startedAt = performance.now();
    try {
      const { projected } = await this.commitMove(stored, (transaction) => this.project(transaction, works, end));
      const traced = {
        kind: 'projection',
        capability: this.view.capability.name,
        secrets: new Secrets(),
        attempts: 1,
        startedAt,
      } as const;
      for (const { message, verdict, letter } of projected) {
        if (letter) logLetter(this.services, letter);
        trace(this.services, { ...traced, message }, verdict, letter ? 'dead-letter' : 'accepted');
      }
    } catch (error) {
      const [first] = works;
      if (!(error instanceof StoreRejected) || !first || ('failure' in first && works.length === 1)) throw error;
      // Such as a row too wide for a page of the table. Halving finds the fact that gave it.
      const half =
        works.length > 1 ? works.slice(0, works.length >> 1) : [{ message: first.message, failure: asFailure(error) }];
      await this.commit(stored, half, (half.at(-1) as Work).message.position);
    }
  }

  private async project(
    transaction: Transaction,
    works: readonly Work[],
    end: number,
  ): Promise<{ end: number; projected: Projected[] }> {
    const { table, capability, spec } = this.view;
    for (const work of works)
      for (const key of 'keys' in work ? work.keys : []) transaction.want(transaction.entry(table, key));
    await transaction.fetch();
    const projected: Projected[] = [];
    let bytes = 0;
    for (const work of works) {
      const { message } = work;
      if (bytes > BATCH_BYTES) return { end: message.position - 1, projected };
      try {
        if ('failure' in work) throw work.failure;
        const { projection, fact, at, keys } = work;
        const rows = keys.map((key) => {
          const entry = transaction.entry(table, key);
          return {
            key,
            row: project(projection, {
              fact,
              at,
              key,
              row: (entry.action ? entry.value : entry.stored?.value) ?? null,
            }),
          };
        });
        for (const { key, row } of rows) {
          transaction.set(table, key, row?.value);
          bytes += row?.bytes ?? 0;
        }
        projected.push({ message, verdict: PROJECTED });
      } catch (error) {
        const failure = asFailure(error);
        const addressee = {
          kind: 'projection',
          capability: capability.name,
          view: spec.name,
          build: this.buildName,
        } as const;
        projected.push({
          message,
          verdict: { kind: 'failed', failure },
          letter: writeLetter(this.services, transaction, addressee, message, failure),
        });
      }
    }
    return { end, projected };
  }
}
