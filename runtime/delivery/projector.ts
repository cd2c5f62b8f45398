import type { View } from '../decide/catalog.js';
import { asFailure } from '../decide/failure.js';
import { type Projection, project, rowKeys } from '../decide/project.js';
import { type Opened, openPayload } from '../jobs/inbound.js';
import { DONE, type Verdict } from '../jobs/job.js';
import { type Handled, reportHandled, settle } from '../jobs/letters.js';
import type { Presence } from '../releases/presence.js';
import type { Services } from '../services/services.js';
import { BATCH_BYTES } from '../stores/scan.js';
import type { LoggedMessage } from '../stores/store.js';
import type { Transaction } from '../transaction/transaction.js';
import { Follower, type Run } from './follower.js';

/** A run ends once its facts concern this many rows. */
const MOST_ROWS = 5000;

interface Work {
  readonly projection: Projection;
  readonly fact: unknown;
  readonly at: string;
  readonly keys: readonly string[];
}

/** Keeps one view. It has a cursor of its own, so a new view, a rebuild and a rolling deploy all just replay the log. */
export class Projector extends Follower<Work> {
  constructor(
    services: Services,
    private readonly presence: Presence,
    readonly view: View,
  ) {
    super(services, view.table.name, `the view ${view.spec.name}`);
  }

  /** What a dead letter says to show that it belongs to this build of this table. */
  buildName(build: number | undefined): string {
    return `${this.key}/${build}`;
  }

  topics(): string[] {
    return this.view.spec.on.map(({ name }) => name);
  }

  protected async open(message: LoggedMessage): Promise<Opened<Work>> {
    const { capability, spec: view } = this.view;
    const spec = view.on.find(({ name }) => name === message.type);
    const lineage = this.services.catalog.facts.get(message.type);
    if (!spec || !lineage)
      throw new Error(`The view ${view.name} projects ${message.type}, which nothing in the registry emits.`);
    const opened = await this.presence.confirm((peers) =>
      openPayload(message, lineage, { kind: 'reaction', input: spec.needs }, peers),
    );
    if (!('value' in opened)) return opened;
    try {
      const [projection, at] = [{ capability, view, spec }, new Date(message.at).toISOString()];
      return { value: { projection, fact: opened.value, at, keys: rowKeys(projection, opened.value, at) } };
    } catch (error) {
      return { failure: asFailure(error) };
    }
  }

  protected async handle(run: Run<Work>): Promise<undefined> {
    const startedAt = performance.now();
    const { handled } = await this.commitMove(run.from, (transaction) => this.project(transaction, run));
    for (const one of handled) reportHandled(this.services, one, startedAt);
  }

  private async project(
    transaction: Transaction,
    { from, items, end }: Run<Work>,
  ): Promise<{ end: number; handled: Handled[] }> {
    const { table, capability, spec } = this.view;
    const build = this.buildName(from.value.build);
    const addressee = { kind: 'projection', capability: capability.name, view: spec.name, build } as const;
    let loaded = 0;
    for (let rows = 0; loaded < items.length && rows < MOST_ROWS; loaded++) {
      const item = items[loaded];
      const keys = item && 'value' in item ? item.value.keys : [];
      transaction.wantAll(table, keys);
      rows += keys.length;
    }
    await transaction.fetch();

    const handled: Handled[] = [];
    let bytes = 0;
    for (const item of items) {
      const { message } = item;
      if (handled.length === loaded || bytes > BATCH_BYTES) return { end: message.position - 1, handled };
      let verdict: Verdict = DONE;
      try {
        if ('failure' in item) throw item.failure;
        bytes += this.projectFact(transaction, item.value);
      } catch (error) {
        verdict = { kind: 'failed', failure: asFailure(error) };
      }
      handled.push(settle(this.services, transaction, { addressee, message, verdict }));
    }
    return { end, handled };
  }

  /** Changes all the rows that the fact concerns or, if it throws, none. Gives their size in bytes. */
  private projectFact(transaction: Transaction, { projection, fact, at, keys }: Work): number {
    const { table } = this.view;
    const rows = keys.map((key) =>
      project(projection, { fact, at, key, row: transaction.entry(table, key).value ?? null }),
    );
    for (const [place, key] of keys.entries()) transaction.set(table, key, rows[place]?.value);
    return rows.reduce((sum, row) => sum + (row?.bytes ?? 0), 0);
  }
}
